// @ts-check
// The replay page.

import { byId } from "../parts/dom.js";
import { showReplay } from "./show.js";

showReplay(JSON.parse(byId("data").textContent));
