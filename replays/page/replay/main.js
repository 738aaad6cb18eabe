// @ts-check
// The replay page.

import { byId, showReplay } from "./show.js";

showReplay(JSON.parse(byId("data").textContent));
