// The bytes of a compiled pack, shared by `locales/compile.rs`, which writes them, and the renderer.

/// Then a part's digit, the forms that it is put in, and [`END`].
pub const PART: u8 = 1;
/// Ends a run of forms.
pub const END: u8 = 2;
/// Then a part's digit or [`KEEP`], and alternatives: each is a condition, [`END`] and a template.
pub const CHOICE: u8 = 3;
pub const OR: u8 = 4;
pub const CLOSE: u8 = 5;
/// Starts a template that has forms of its own, such as a gender.
pub const TAGS: u8 = 6;
/// Starts a template that goes between the items of a list.
pub const LIST: u8 = 7;
/// After an English error, before each of its parameters' names.
pub const NAME: u8 = 8;
/// Plus a part's index: that part, in the forms that are in force.
pub const PLAIN_PART: u8 = 16;

/// Among forms: those that are in force.
pub const KEEP: u8 = b'*';
/// Among forms, with a part's digit: those that the part has.
pub const AGREE: u8 = b'+';
/// Plus a form's bit.
pub const FORM: u8 = b'A';

/// A message's number is two digits in this base, which start at a space.
pub const BASE: usize = 96;
/// The lines before a pack's first message: its seal, its tag and its plural categories.
pub const HEADER: usize = 3;
/// Plural categories are listed for this many numbers. Larger ones go by their last two digits.
pub const COUNTED: usize = 200;
