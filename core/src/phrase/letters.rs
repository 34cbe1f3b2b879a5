//! Letters with and without accents, because the zone database spells São Paulo and Zürich without.

use crate::text::is_blank;

/// Those in the names of cities that have a zone.
const ACCENTED: [(char, &str); 9] = [
    ('a', "áàâãäă"),
    ('c', "ç"),
    ('e', "éèêë"),
    ('i', "íîï"),
    ('n', "ñ"),
    ('o', "óôö"),
    ('s', "șş"),
    ('t', "țţ"),
    ('u', "úü"),
];

/// An accent that is typed after its letter.
fn is_accent(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}')
}

/// In lower case and without its accent.
fn plain(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_lowercase();
    }
    let is_among = |letters: &str| character.to_lowercase().all(|lower| letters.contains(lower));
    ACCENTED.iter().find(|(_, letters)| is_among(letters)).map_or(character, |(letter, _)| *letter)
}

pub(super) fn unaccented(text: &str) -> String {
    text.chars().filter(|character| !is_accent(*character)).map(plain).collect()
}

/// Whether it can be part of a word that the grammar knows.
pub(super) fn is_latin(character: char) -> bool {
    plain(character).is_ascii_alphabetic() || is_accent(character)
}

/// Whether it can be part of a word in any script.
pub(super) fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic() || (!character.is_ascii() && !is_blank(character))
}
