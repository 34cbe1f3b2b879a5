//! `only` and `without`: choosing a file's events by the text of their properties.

use crate::document::{Value, in_key_order};
use crate::error::{Result, error};
use crate::rrule::{Component, File, is_property, properties};
use crate::text::{quoted, trim};

/// Each property's name in lower case, with the texts of which it must hold one.
#[derive(Default)]
pub(crate) struct Filter(pub Vec<(String, Vec<String>)>);

/// More names or texts than anybody would write. Each is looked for in every event.
const MOST_TEXTS: usize = 256;

impl Filter {
    pub(super) fn read(value: &Value, file: &File) -> Result<Self> {
        let Value::Map(entries) = value else {
            return Err(value
                .expected("an object of texts by property")
                .with_hint("write {summary: \"closed\"}"));
        };
        let (mut filter, mut count) = (Self::default(), 0);
        for (key, texts) in in_key_order(entries) {
            let name = trim(key).to_ascii_lowercase();
            let texts = texts.items(|text| text.text().map(|text| folded(trim(text))));
            let texts = texts.map_err(|error| error.under_key(key))?;
            count += texts.len().max(1);
            if count > MOST_TEXTS {
                return Err(error!(TooLarge, "a filter may have at most {MOST_TEXTS} texts"));
            }
            if !is_property(&name) && file.events.iter().all(|event| event.find(&name).is_none()) {
                let error = error!(UnknownKey, "events have no property {}", quoted(key));
                return Err(error.suggesting(key, &properties().collect::<Vec<_>>()).under_key(key));
            }
            filter.0.push((name, texts));
        }
        Ok(filter)
    }

    /// For each property, whether the event has one of its texts there.
    pub(super) fn tests(&self, event: &Component, series: Option<&Component>) -> impl Iterator<Item = bool> {
        self.0.iter().map(move |(name, texts)| {
            let lines = &series.filter(|_| event.find(name).is_none()).unwrap_or(event).lines;
            let mut values =
                lines.iter().filter_map(|line| line.value_if(name)).map(|value| folded(&unescaped(value)));
            values.any(|value| texts.iter().any(|text| value.contains(text.as_str())))
        })
    }
}

/// In lower case, letter by letter, so that a letter's place in its word makes no difference.
fn folded(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

/// RFC 5545, section 3.3.11.
fn unescaped(value: &str) -> String {
    let mut letters = value.chars();
    let unescape = || match letters.next()? {
        '\\' => letters.next().map(|next| if matches!(next, 'n' | 'N') { '\n' } else { next }),
        letter => Some(letter),
    };
    std::iter::from_fn(unescape).collect()
}
