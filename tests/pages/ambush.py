"""A fight with a hidden side: its whole log, the party's proof, and a log with a tougher ogre."""

import affray
from affray.engine.bots import play_out
from affray.engine.hiding.copying import copy_of
from affray.events.codec import HASH
from affray.events.receipts import HostKey, proof_of
from tests.pages.casts import fighter

KEY = HostKey.generate()


def played(ogre_hp):
    combatants = [fighter("ayla", "party", hp=20), fighter("ogre", "horde", hp=ogre_hp)]
    scenario = {"ruleset": "greatswords", "hidden": ["horde"], "combatants": combatants}
    fight = affray.Fight.start(
        scenario, dice="committed", secret=bytes(32), fight_id="f1", host_key=KEY.public
    )
    play_out(fight)
    return fight


_FIGHT = played(ogre_hp=777)
WHOLE = list(_FIGHT.lines)
COPY = list(copy_of(zip(WHOLE, _FIGHT.events, strict=True), ()))
PROOF = proof_of(COPY, KEY.sign("f1", len(COPY), COPY[-1][HASH].decode(), ()))
TOUGHER = list(played(ogre_hp=787).lines)
