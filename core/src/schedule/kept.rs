//! How a schedule keeps what it was built from.

use std::borrow::Cow;

use super::Written;

pub(super) enum Kept {
    Whole(Written),
    #[cfg(feature = "engine")]
    Packed(super::packed::Packed),
}

impl Kept {
    /// For a passing look.
    pub fn read(&self) -> Cow<'_, Written> {
        match self {
            Self::Whole(written) => Cow::Borrowed(written),
            #[cfg(feature = "engine")]
            Self::Packed(packed) => Cow::Owned(packed.unpack()),
        }
    }

    /// For as long as the schedule lives.
    pub fn lend(&self) -> &Written {
        match self {
            Self::Whole(written) => written,
            #[cfg(feature = "engine")]
            Self::Packed(packed) => packed.lent.get_or_init(|| Box::new(packed.unpack())),
        }
    }
}
