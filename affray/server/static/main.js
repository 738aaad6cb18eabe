// The play page. A link's fragment names the fight and holds its token, so no server log sees it.

import { Client } from "./client.js";
import { showLobby } from "./lobby.js";
import { watch } from "./table.js";

const given = new URLSearchParams(location.hash.slice(1));
addEventListener("hashchange", () => location.reload());

if (given.has("fight")) watch(new Client(given.get("fight"), given.get("token") ?? ""));
else showLobby();
