// What the build script, which packs the zones, shares with `zone_table.rs`, which unpacks them.

/// The units, in seconds, that a packed number counts in.
const UNITS: [i64; 4] = [86_400, 3_600, 900, 1];

/// A change of offset, placed by the local clock just before it.
///
/// It is usually like the last but one: [`USUAL_DAYS`] later, at the same time, to the same offset. Only how
/// it differs from that is packed, so most take one byte, and zones that share their rules share those bytes.
#[derive(Clone, Copy)]
struct Change {
    day: i64,
    time: i64,
    offset: i64,
}

impl Change {
    /// What the next offset is counted from: this one, unless it is a local mean time with odd minutes.
    fn offset_base(self, second: i64) -> i64 {
        if self.offset % (900 * second) == 0 { self.offset } else { 0 }
    }
}

const USUAL_DAYS: i64 = 52 * 7;
