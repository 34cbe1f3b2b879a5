//! Compiles the packs in this folder, and refuses one that differs from English in a message or a parameter.
//!
//! `README.md` has the notation. Names go, and plural rules become a table, so that neither is downloaded.

use crc::{CRC_32_ISO_HDLC, Crc};
use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};

include!("../src/language/marks.rs");

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
/// The forms that the renderer knows, in the order of `render.rs`.
const BUILT_IN: [&str; 12] =
    ["one", "two", "few", "many", "other", "nth-one", "nth-two", "nth-few", "several", "none", "last", "pad"];

type Result<T> = std::result::Result<T, String>;

/// A message as English declares it.
pub struct Declared {
    name: String,
    parameters: Vec<String>,
    is_list: bool,
    is_error: bool,
    /// How many messages share the name, as the months do.
    count: usize,
}

/// Each `name = text` line. A `$name` line defines a snippet, which is put in wherever it is named later.
fn entries(source: &str) -> Result<Vec<(String, String)>> {
    let (mut entries, mut snippets) = (Vec::new(), Vec::<(&str, String)>::new());
    for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (name, text) = line.split_once(" = ").ok_or_else(|| format!("no \" = \" in {line}"))?;
        let text = snippets.iter().fold(text.to_owned(), |text, (name, snippet)| text.replace(name, snippet));
        if name.starts_with('$') {
            snippets.push((name, text));
            snippets.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        } else {
            entries.push((name.to_owned(), text));
        }
    }
    Ok(entries)
}

pub fn declarations(english: &str) -> Result<Vec<Declared>> {
    let declare = |(heading, text): (String, String)| {
        let (name, parameters) = heading.trim_end_matches(')').split_once('(').unwrap_or((&heading, ""));
        let named = parameters.split(", ").filter(|name| !name.is_empty() && *name != "…");
        Declared {
            name: name.trim_start_matches('!').to_owned(),
            parameters: named.map(str::to_owned).collect(),
            is_list: parameters == "…",
            is_error: name.starts_with('!'),
            count: text.split(" || ").count(),
        }
    };
    Ok(entries(english)?.into_iter().map(declare).collect())
}

/// Differs between releases whose messages differ in number, order or parameters.
pub fn edition(declared: &[Declared]) -> u32 {
    let headings = declared.iter().map(|one| format!("{}{:?}{}", one.name, one.parameters, one.count));
    CRC.checksum(headings.collect::<String>().as_bytes())
}

/// The pack's lines: [`HEADER`], then the templates in English's order.
pub fn compile(tag: &str, source: &str, declared: &[Declared]) -> Result<Vec<String>> {
    let mut entries = entries(source)?;
    let forms = BUILT_IN.iter().map(|name| (name.to_string(), true)).collect();
    let mut compiler = Compiler { forms, ..Compiler::default() };
    let mut lines = vec![tag.to_owned(), plural_table(tag)?];
    for message in declared {
        let name = &message.name;
        let is_it = |heading: &str| heading.trim_start_matches('!').split('(').next() == Some(name);
        let found = entries.iter().position(|(heading, _)| is_it(heading));
        let (_, text) = entries.remove(found.ok_or_else(|| format!("the message {name} is missing"))?);
        if text.split(" || ").count() != message.count {
            return Err(format!("{name} needs {} texts", message.count));
        }
        for text in text.split(" || ") {
            lines.push(compiler.message(text, message).map_err(|problem| format!("{name}: {problem}"))?);
        }
    }
    if let Some((name, _)) = entries.first() {
        return Err(format!("the message {name} is extra"));
    }
    if let Some((name, _)) = compiler.forms.iter().find(|(_, is_given)| !is_given) {
        return Err(format!("nothing is ever put in the form {name}"));
    }
    lines.insert(0, (CRC.checksum(lines.join("\n").as_bytes()) ^ edition(declared)).to_string());
    Ok(lines)
}

/// A constant for each message, which holds its number and its English, so that the linker drops unused ones.
pub fn constants(declared: &[Declared], english: &[String]) -> String {
    let mut templates = english[HEADER..].iter().enumerate();
    let mut source = String::new();
    for message in declared {
        let names = message.parameters.iter().filter(|_| message.is_error);
        let names: String = names.map(|name| format!("{}{name}", NAME as char)).collect();
        let (kind, maker) = match message.is_list {
            true => ("Joiner".to_owned(), "Joiner"),
            false => (format!("Key<{}>", message.parameters.len()), "Key"),
        };
        let values = templates.by_ref().take(message.count).map(|(number, template)| {
            let [high, low] = [number / BASE, number % BASE].map(|digit| (b' ' + digit as u8) as char);
            format!("{maker}({:?})", format!("{high}{low}{template}{names}"))
        });
        let (name, values) = (message.name.to_uppercase(), values.collect::<Vec<_>>().join(", "));
        source += &match message.count {
            1 => format!("pub const {name}: {kind} = {values};\n"),
            count => format!("pub const {name}: [{kind}; {count}] = [{values}];\n"),
        };
    }
    source
}

/// A character for each number: its cardinal category, plus five times its ordinal one.
fn plural_table(tag: &str) -> Result<String> {
    use PluralCategory::*;
    let language: unic_langid::LanguageIdentifier = tag.parse().map_err(|_| "not a language's tag")?;
    let rules = |kind| PluralRules::create(language.clone(), kind);
    let (cardinal, ordinal) = (rules(PluralRuleType::CARDINAL)?, rules(PluralRuleType::ORDINAL)?);
    let categories = |number: usize| {
        let (cardinal, ordinal) = (cardinal.select(number)?, ordinal.select(number)?);
        let cardinal = [ONE, TWO, FEW, MANY].iter().position(|it| *it == cardinal).unwrap_or(4);
        let ordinal = [ONE, TWO, FEW].iter().position(|it| *it == ordinal).map_or(0, |index| index + 1);
        Ok((FORM + (cardinal + 5 * ordinal) as u8) as char)
    };
    (0..COUNTED).map(categories).collect()
}

#[derive(Default)]
struct Compiler {
    /// Each form's name, and whether anything gives it.
    forms: Vec<(String, bool)>,
    /// The message's parameters, and whether each has been used.
    parameters: Vec<(String, bool)>,
    out: String,
}

impl Compiler {
    fn message(&mut self, mut text: &str, message: &Declared) -> Result<String> {
        self.parameters = message.parameters.iter().map(|name| (name.clone(), false)).collect();
        self.out.extend(message.is_list.then_some(LIST as char));
        if let Some((tags, rest)) = text.strip_prefix('<').and_then(|text| text.split_once('>')) {
            self.mark(TAGS);
            self.forms(tags, true)?;
            text = rest;
        }
        if !self.template(text)?.is_empty() {
            return Err("a | or ] stands outside any choice".into());
        }
        match self.parameters.iter().find(|(_, is_used)| !is_used) {
            Some((name, _)) => Err(format!("the parameter {name} is missing")),
            None => Ok(std::mem::take(&mut self.out)),
        }
    }

    /// Compiles up to the end of an alternative, and returns the rest.
    fn template<'a>(&mut self, mut text: &'a str) -> Result<&'a str> {
        while let Some(next) = text.chars().next().filter(|next| !"|]".contains(*next)) {
            text = &text[next.len_utf8()..];
            match next {
                '{' => {
                    let (inside, rest) = text.split_once('}').ok_or("a { is not closed")?;
                    self.part(inside)?;
                    text = rest;
                }
                '[' => text = self.choice(text)?,
                '\\' => {
                    let (escaped, rest) = text.split_at_checked(1).ok_or("a \\ needs a sign after it")?;
                    self.out += if escaped == "s" { " " } else { escaped };
                    text = rest;
                }
                '$' | '}' => return Err(format!("a stray {next} before \"{text}\"")),
                _ => self.out.push(next),
            }
        }
        Ok(text)
    }

    fn part(&mut self, inside: &str) -> Result<()> {
        let Some((name, forms)) = inside.split_once(':') else {
            return self.parameter(inside).map(|index| self.mark(PLAIN_PART + index));
        };
        let index = self.parameter(name)?;
        self.out.extend([PART as char, (b'0' + index) as char]);
        self.forms(forms, true)
    }

    fn choice<'a>(&mut self, mut text: &'a str) -> Result<&'a str> {
        let before = |text: &'a str, sign: char| {
            let is_word = |next: char| matches!(next, 'a'..='z' | '0'..='9' | '-' | ' ');
            text.split_once(sign).filter(|(words, _)| words.chars().all(is_word))
        };
        self.mark(CHOICE);
        let subject = before(text, '?').inspect(|(_, rest)| text = rest);
        let subject = subject.map(|(name, _)| self.parameter(name)).transpose()?;
        self.mark(subject.map_or(KEEP, |index| b'0' + index));
        loop {
            let (condition, rest) = before(text, '=').unwrap_or(("", text));
            self.forms(condition, false)?;
            let (sign, rest) = self.template(rest)?.split_at_checked(1).ok_or("a [ is not closed")?;
            self.mark(if sign == "|" { OR } else { CLOSE });
            if sign != "|" {
                return Ok(rest);
            }
            text = rest;
        }
    }

    /// Forms that are given, or else that a condition asks for.
    fn forms(&mut self, words: &str, is_given: bool) -> Result<()> {
        for word in words.split_whitespace() {
            if let Some(name) = word.strip_prefix('+') {
                let index = self.parameter(name)?;
                self.out.extend([AGREE as char, (b'0' + index) as char]);
            } else if word == "*" || word.parse::<u32>().is_ok() {
                self.out += word;
            } else {
                let known = self.forms.iter().position(|(name, _)| name == word);
                let bit = known.unwrap_or(self.forms.len());
                self.forms.extend(known.is_none().then(|| (word.to_owned(), false)));
                self.forms[bit].1 |= is_given;
                self.mark(Some(FORM + bit as u8).filter(u8::is_ascii).ok_or("the pack has too many forms")?);
            }
        }
        self.mark(END);
        Ok(())
    }

    fn parameter(&mut self, name: &str) -> Result<u8> {
        let index = self.parameters.iter().position(|(known, _)| known == name);
        let index = index.ok_or_else(|| format!("the parameter {name} is extra"))?;
        self.parameters[index].1 = true;
        Ok(index as u8)
    }

    fn mark(&mut self, mark: u8) {
        self.out.push(mark as char);
    }
}
