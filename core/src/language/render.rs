//! The one interpreter of packs' templates. `core/locales/README.md` says what they mean.

use super::marks::*;
use super::meaning::{Meaning, Node};
use super::{Locale, packs};

/// Cases, genders, plural categories and whatever else a pack tells apart, as bits.
type Forms = u64;

// Bits 0 to 4 are CLDR's cardinal categories, and 5 to 7 its ordinal ones.
const SEVERAL: Forms = 1 << 8;
const NONE: Forms = 1 << 9;
const LAST: Forms = 1 << 10;
const PAD: Forms = 1 << 11;

impl Locale {
    pub(crate) fn render(self, meaning: &Meaning) -> String {
        let mut renderer = Renderer { lines: self.0, out: String::with_capacity(96) };
        renderer.say(meaning, 0);
        renderer.out
    }

    /// With a capital at the start.
    pub(crate) fn sentence(self, meaning: &Meaning) -> String {
        let mut text = self.render(meaning);
        // These are the letters that the packs' sentences start with; Unicode's tables would add to the wasm.
        if let Some(small @ ('a'..='z' | 'à'..='ö' | 'а'..='я')) = text.chars().next() {
            let capital = char::from_u32(u32::from(small) - 32).unwrap_or(small);
            text = [capital.encode_utf8(&mut [0; 4]), &text[small.len_utf8()..]].concat();
        }
        text
    }
}

struct Renderer {
    /// Empty for the English that messages carry with them.
    lines: &'static [&'static str],
    out: String,
}

/// The rest of a template.
struct Cursor(&'static str);

impl Cursor {
    /// Takes a mark or a form, which is one byte.
    fn next(&mut self) -> u8 {
        let byte = self.0.bytes().next().unwrap_or(CLOSE);
        self.0 = self.0.get(1..).unwrap_or("");
        byte
    }

    fn skip(&mut self, mark: u8) -> bool {
        self.0.bytes().next() == Some(mark) && self.next() == mark
    }
}

impl Renderer {
    fn template(&self, number: usize, english: &'static str) -> Cursor {
        Cursor(self.lines.get(HEADER + number).unwrap_or(&english))
    }

    fn say(&mut self, meaning: &Meaning, forms: Forms) {
        match meaning.0.as_deref() {
            None => {}
            Some(Node::Text(text)) => self.out += text,
            Some(Node::Number(number)) => {
                if forms & PAD != 0 && *number < 10 {
                    self.out += "0";
                }
                self.out += &number.to_string();
            }
            Some(Node::Message { number, english, parts }) => {
                let mut cursor = self.template(*number, english);
                if cursor.skip(LIST) {
                    for (index, item) in parts.iter().enumerate() {
                        if index > 0 {
                            let place = if index + 1 == parts.len() { LAST } else { 0 };
                            self.fill(&mut Cursor(cursor.0), &[], forms | place, true);
                        }
                        self.say(item, forms);
                    }
                    return;
                }
                if cursor.skip(TAGS) {
                    self.forms(&mut cursor, &[], 0);
                }
                self.fill(&mut cursor, parts, forms, true);
            }
        }
    }

    /// Goes to the end of an alternative, and says whether another follows. Only what `is_chosen` is written.
    fn fill(&mut self, cursor: &mut Cursor, parts: &[Meaning], forms: Forms, is_chosen: bool) -> bool {
        loop {
            let (text, rest) = cursor.0.split_at(cursor.0.bytes().take_while(|byte| *byte >= b' ').count());
            cursor.0 = rest;
            if is_chosen {
                self.out += text;
            }
            let (index, forms) = match cursor.next() {
                PART => (cursor.next() - b'0', self.forms(cursor, parts, forms).0),
                mark @ PLAIN_PART.. => (mark - PLAIN_PART, forms),
                CHOICE => {
                    self.choose(cursor, parts, forms, is_chosen);
                    continue;
                }
                mark => return mark == OR,
            };
            if let Some(part) = parts.get(usize::from(index)).filter(|_| is_chosen) {
                self.say(part, forms);
            }
        }
    }

    fn choose(&mut self, cursor: &mut Cursor, parts: &[Meaning], forms: Forms, mut is_open: bool) {
        let (own, number) = self.traits(parts.get(usize::from(cursor.next().wrapping_sub(b'0'))));
        loop {
            let (wanted, exactly) = self.forms(cursor, parts, 0);
            let is_met = is_open && wanted & !(forms | own) == 0 && (exactly.is_none() || exactly == number);
            is_open &= !is_met;
            if !self.fill(cursor, parts, forms, is_met) {
                return;
            }
        }
    }

    /// Reads a run of forms, and the number among them.
    fn forms(&self, cursor: &mut Cursor, parts: &[Meaning], in_force: Forms) -> (Forms, Option<i64>) {
        let (mut forms, mut number) = (0, None);
        loop {
            match cursor.next() {
                KEEP => forms |= in_force,
                AGREE => forms |= self.traits(parts.get(usize::from(cursor.next() - b'0'))).0,
                digit @ b'0'..=b'9' => number = Some(number.unwrap_or(0) * 10 + i64::from(digit - b'0')),
                form @ FORM.. => forms |= 1 << (form - FORM),
                _ => return (forms, number),
            }
        }
    }

    /// The forms that a part has of itself, with those of its first part, and the number that it starts with.
    fn traits(&self, part: Option<&Meaning>) -> (Forms, Option<i64>) {
        match part.map(|part| part.0.as_deref()) {
            None | Some(Some(Node::Text(_))) => (0, None),
            Some(None) => (NONE, None),
            Some(Some(Node::Number(number))) => {
                let size = number.unsigned_abs();
                let index = if size < COUNTED as u64 { size } else { 100 + size % 100 };
                let table = self.lines.get(HEADER - 1).unwrap_or(&packs::ENGLISH_PLURALS);
                let categories = table.as_bytes()[index as usize] - FORM;
                (1 << (categories % 5) | (16 << (categories / 5)) & !16, Some(*number))
            }
            Some(Some(Node::Message { number, english, parts })) => {
                let mut cursor = self.template(*number, english);
                let own = match cursor.next() {
                    LIST => SEVERAL,
                    TAGS => self.forms(&mut cursor, &[], 0).0,
                    _ => 0,
                };
                let (first, number) = self.traits(parts.first());
                (own | first, number)
            }
        }
    }
}
