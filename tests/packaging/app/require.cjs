// As in Jest's jsdom environment.
delete globalThis.TextDecoder;
delete globalThis.TextEncoder;

const kalends = require("kalends");

import("./answer.js").then(({ answer }) => console.log(JSON.stringify(answer(kalends))));
