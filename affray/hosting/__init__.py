"""Hosting many fights durably, with seats, hidden declarations and deadlines."""

from affray.engine.requests import Menu, Request
from affray.events.receipts import HostKey, Receipt
from affray.events.stores import Conflict, Entry, Listing, Store, StoreUnavailable
from affray.hosting.answers import (
    Accepted,
    Checked,
    CombatantView,
    EventView,
    Problem,
    Tokens,
    View,
)
from affray.hosting.commands import (
    BotCommand,
    ChooseCommand,
    DeclareCommand,
    ForfeitCommand,
    GMCommand,
    HostCommand,
    NewFight,
    RollCommand,
    RuleCommand,
    SealCommand,
    Seat,
)
from affray.hosting.host import Host
from affray.hosting.moving import export_fight, import_fight
from affray.hosting.seating import GM, SPECTATOR, Role, Who
from affray.hosting.subscriptions import Subscription

__all__ = [
    "GM",
    "SPECTATOR",
    "Accepted",
    "BotCommand",
    "Checked",
    "ChooseCommand",
    "CombatantView",
    "Conflict",
    "DeclareCommand",
    "Entry",
    "EventView",
    "ForfeitCommand",
    "GMCommand",
    "Host",
    "HostCommand",
    "HostKey",
    "Listing",
    "Menu",
    "NewFight",
    "Problem",
    "Receipt",
    "Request",
    "Role",
    "RollCommand",
    "RuleCommand",
    "SealCommand",
    "Seat",
    "Store",
    "StoreUnavailable",
    "Subscription",
    "Tokens",
    "View",
    "Who",
    "export_fight",
    "import_fight",
]
