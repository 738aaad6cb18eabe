import pytest


@pytest.mark.parametrize(
    ("cell", "ac"),
    [
        ("14", 14),
        ("14.0", 14),
        ("14 (11)", 14),
        ("14²", 14),
        ("6 [13]", 13),
        ("6[13]", 13),
        ("−2 [21]", 21),
        ("10 [9]", 9),
        ("13 [6]", 13),
        ("6 (13)", 13),
        ("6/13", 13),
        ("7 [12] (9 [10] asleep)", 12),
        ("15 (natural armor)", 15),
        ("AC 16", 16),
        ("10", 10),
    ],
)
def test_armor_class(row, cell, ac):
    assert row(AC=cell).ac == ac


def test_a_column_can_say_which_way_armor_runs(row):
    assert row(AC=None, DAC="6").ac == 13
    assert row(AC=None, **{"AC (descending)": "-1"}).ac == 20
    assert row(AC=None, **{"Ascending AC": "6"}).ac == 6
    assert row(AC="6", AAC="14").ac == 14


def test_a_low_bare_ac_is_judged_by_its_column(read):
    table = "Name,AC,HD,Damage\nSlug,8,1,1d4\nNewt,{},1,1d4\n"
    slug = read(table.format(15)).rows[0]
    assert (slug.ac, slug.notes[0]) == (8, "AC 8 is taken as ascending, like the others")
    assert "may be descending" in read(table.format(4)).rows[0].error


@pytest.mark.parametrize(
    ("cell", "cr", "hp"),
    [
        ("1", 1, 4),
        ("2", 2, 9),
        ("1-1", 1, 3),
        ("1 – 1", 1, 3),
        ("3*", 3, 13),
        ("3+1**", 3, 14),
        ("3*+1", 3, 14),
        ("4 HD", 4, 18),
        ("12* (+10)", 12, 54),
        ("1/2", 0, 2),
        ("½", 0, 2),
        ("0,5", 0, 2),
        ("1½", 1, 6),
        ("1/8", 0, 1),
        ("1/2 (1d6 hit points)", 0, 3),
        ("½* (3hp)", 0, 3),
        ("2 (11hp)", 2, 11),
        ("2 (hp 11)", 2, 11),
        ("1 Hit Point", 0, 1),
        ("1-4 hp", 0, 2),
        ("3d10+3", 3, 19),
        ("8+1d4", 8, 38),
        ("'1-1", 1, 3),
        ("– 2* –", 2, 9),
        ("1d6 hp (1 HD)", 1, 3),
        ("4* or 5*", 4, 18),
        ("2, 4, or 6", 2, 9),
        ("3 to 5* (14 / 18 / 22hp)", 3, 14),
        ('="1-1"', 1, 3),
    ],
)
def test_hit_dice(row, cell, cr, hp):
    monster = row(HD=cell)
    assert (monster.cr, monster.hp) == (cr, hp)


@pytest.mark.parametrize(
    ("cells", "cr", "hp"),
    [
        ({"HP": "15"}, 2, 15),
        ({"HP": "7 (2d6)"}, 2, 7),
        ({"HP": "2d6+1"}, 2, 8),
        ({"HP": "1,200"}, 2, 1200),
        ({"HP": ""}, 2, 9),
        ({"CR": "5"}, 5, 9),
        ({"CR": "0"}, 0, 9),
        ({"Attack Bonus": "+7"}, 2, 9),
        ({"Attack Bonus": "+7", "HD": None, "HP": "6"}, 7, 6),
        ({"Challenge Rating": "9", "HD": None, "HP": "6"}, 0, 6),
    ],
)
def test_other_columns_for_cr_and_hit_points(row, cells, cr, hp):
    monster = row(**cells)
    assert (monster.cr, monster.hp) == (cr, hp)


@pytest.mark.parametrize(
    ("cell", "speed"),
    [
        ("40", 40),
        ("40' (10')", 40),
        ("40’ (10’)", 40),
        ("40′", 40),
        ("30' (10')", 30),
        ("20' Climb 35'", 20),
        ("Fly 60' (15')", 60),
        ("25 ft., fly 50 ft.", 25),
        ("fly 50 ft., walk 25 ft.", 25),
        ("120' (40')", 40),
        ("90’ (30’) / 180’ (60’) flying", 30),
        ('12"', 40),
        ("9″/18″", 30),
        ("7,5 m", 25),
        ("– 40' Fly 80' –", 40),
        ("70''", 70),
        ("6 squares", 30),
        ("0", 0),
        ("None", 0),
        ("", 30),
    ],
)
def test_movement(row, cell, speed):
    assert row(Move=cell).speed == speed


def test_what_is_left_out_or_assumed_is_said(row):
    left_out = row(AC="16 (12)", Move="10' Fly 70'").left_out
    assert left_out == ("AC (12)", "movement fly 70'")
    assert row(HD="2 (12)").left_out == ("Hit Dice (12)",)
    assert row(AC="6 [13]", HD="9* (40hp) (+8)", Move="40' (10')").left_out == ()
    assert row(Move="Swim 45'").notes == ("speed is from 'swim'",)
    assert row(Move='12"').notes == ("movement 12 inches is taken as 40'",)
    assert row(Move="12").notes == ("movement 12 is taken as 12'",)


def test_a_slow_move_is_read_in_the_style_of_its_row_or_table(row, read):
    assert row(Move="60' (20')").speed == 60
    assert row(Move="60' (20')", AC="6 [13]").speed == 20
    table = read("Name,AC,HD,Damage,MV\nSlug,12,1,1d4,60' (20')\nHare,12,1,1,150' (50')\n")
    assert [monster.speed for monster in table.rows] == [20, 50]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("AC", "", "no Armor Class"),
        ("AC", "as its host", "Armor Class 'as its host' is not one number"),
        ("AC", "12-15", "not one number"),
        ("AC", "12.5", "not one number"),
        ("AC", "6", "may be descending"),
        ("AC", "9" * 20, "AC must be from"),
        ("HD", "", "no Hit Dice"),
        pytest.param("HD", "1" + "*" * 498 + "!", "not one number of dice", id="stars"),
        ("HD", "3-7", "is a range"),
        ("HD", "3 to 7", "not one number of dice"),
        ("HD", "8/12/16", "not one number of dice"),
        ("HD", "4 (18/22hp)", "one figure for hit points"),
        ("HD", "1-Jan", "is a date"),
        ("HD", "2024-01-02", "is a date"),
        ("HD", "45293", "is a date"),
        ("HD", "0", "hit points must be from 1"),
        ("HP", "lots", "HP 'lots' is not hit points"),
        ("HP", "0", "hit points must be from 1"),
        ("CR", "1/4", "not a whole number"),
        ("Move", "fast", "Movement 'fast' is not one distance"),
        ("Move", "-30", "not one distance"),
        ("Move", "20-40", "not one distance"),
        ("Move", "3 mph", "not one distance in feet"),
        ("Move", "5000'", "speed must be from 0 to 1,000"),
        ("Move", "x" * 501, "longer than 500"),
        ("Name", " ", "no name"),
    ],
)
def test_a_cell_that_cannot_be_read_is_not_guessed_at(row, column, cell, cause):
    assert cause in row(**{column: cell}).error
