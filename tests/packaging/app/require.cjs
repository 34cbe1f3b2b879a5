const kalends = require("kalends");

import("./answer.js").then(({ answer }) => console.log(JSON.stringify(answer(kalends))));
