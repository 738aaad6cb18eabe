"""The ground: every rule that moves someone, or needs reach or a clear line, goes through here.

With no map it is an endless plain (C3 to C5). With one, `state.map`, the rules M1 to M9 apply.
"""

from affray.engine.ground.doors import DOOR_ACTIONS, change_square, doors_near, work_door
from affray.engine.ground.moves import (
    can_step,
    close_in,
    flee,
    follow,
    leave,
    run,
    stride,
    way_to_run,
)
from affray.engine.ground.paths import way_out, way_to, way_to_enemy
from affray.engine.ground.reach import (
    Goal,
    beside_enemy,
    can_strike,
    clear_line,
    cover_terms,
    crowds_near,
    in_melee,
    is_within,
    nearest_enemy,
    pinning,
    reaches,
    threatens,
    threats,
)
from affray.engine.ground.room import (
    check_squares,
    has_room,
    is_blocked,
    kept_on_map,
    nearest_free,
    spread,
    stand_up,
)
from affray.engine.ground.squares import (
    DIRECTIONS,
    SQUARE,
    beside,
    distance,
    pace,
    straight_back,
    toward,
)
from affray.engine.ground.walking import walk, walk_together

__all__ = [
    "DIRECTIONS",
    "DOOR_ACTIONS",
    "SQUARE",
    "Goal",
    "beside",
    "beside_enemy",
    "can_step",
    "can_strike",
    "change_square",
    "check_squares",
    "clear_line",
    "close_in",
    "cover_terms",
    "crowds_near",
    "distance",
    "doors_near",
    "flee",
    "follow",
    "has_room",
    "in_melee",
    "is_blocked",
    "is_within",
    "kept_on_map",
    "leave",
    "nearest_enemy",
    "nearest_free",
    "pace",
    "pinning",
    "reaches",
    "run",
    "spread",
    "stand_up",
    "straight_back",
    "stride",
    "threatens",
    "threats",
    "toward",
    "walk",
    "walk_together",
    "way_out",
    "way_to",
    "way_to_enemy",
    "way_to_run",
    "work_door",
]
