/// The units, in seconds, that a packed number counts in. Shared with the build script.
const UNITS: [i64; 4] = [86_400, 3_600, 900, 1];
