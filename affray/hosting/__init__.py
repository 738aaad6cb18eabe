"""Hosting many fights durably, with seats, hidden declarations and deadlines."""

from affray.engine.commands.requests import Menu, Request
from affray.events.receipts import HostKey, Receipt
from affray.events.stores import (
    Conflict,
    Entry,
    Filter,
    Listing,
    ManagedStore,
    Store,
    StoreUnavailable,
)
from affray.hosting.answers import (
    Accepted,
    Checked,
    CombatantView,
    EventView,
    Finalized,
    Problem,
    Prompt,
    Tokens,
    View,
)
from affray.hosting.commands import (
    BotCommand,
    ChooseCommand,
    ClockCommand,
    ConcedeCommand,
    CorrectCommand,
    DeclareCommand,
    ForfeitCommand,
    GMCommand,
    HostCommand,
    NewFight,
    RollCommand,
    RuleCommand,
    SealCommand,
)
from affray.hosting.host import Host
from affray.hosting.moving import export_fight, import_fight
from affray.hosting.results import EndState, Result, Tombstone
from affray.hosting.seating import GM, SPECTATOR, Role, Who
from affray.hosting.subscriptions import Subscription
from affray.scenarios.seats import Seat

__all__ = [
    "GM",
    "SPECTATOR",
    "Accepted",
    "BotCommand",
    "Checked",
    "ChooseCommand",
    "ClockCommand",
    "CombatantView",
    "ConcedeCommand",
    "Conflict",
    "CorrectCommand",
    "DeclareCommand",
    "EndState",
    "Entry",
    "EventView",
    "Filter",
    "Finalized",
    "ForfeitCommand",
    "GMCommand",
    "Host",
    "HostCommand",
    "HostKey",
    "Listing",
    "ManagedStore",
    "Menu",
    "NewFight",
    "Problem",
    "Prompt",
    "Receipt",
    "Request",
    "Result",
    "Role",
    "RollCommand",
    "RuleCommand",
    "SealCommand",
    "Seat",
    "Store",
    "StoreUnavailable",
    "Subscription",
    "Tokens",
    "Tombstone",
    "View",
    "Who",
    "export_fight",
    "import_fight",
]
