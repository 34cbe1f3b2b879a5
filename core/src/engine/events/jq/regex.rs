//! The natives under jq's `test`, `match`, `capture`, `scan`, `splits` and `sub`. jaq's own cannot
//! be metered, and would bring a second regex engine.

use jaq_json::Val;
use regex_lite::Captures;

use super::natives::{Answer, Call, Session, as_str, fail};
use crate::engine::events::pattern::Pattern;

/// The price of describing one group of one match.
const GROUP: u64 = 512;

/// Which parts of the text to give.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Matches,
    Between,
    Both,
}

struct Search<'a> {
    session: &'a Session<'a>,
    pattern: Pattern,
    global: bool,
    skip_empty: bool,
}

impl<'a> Search<'a> {
    fn new(call: &mut Call<'a>) -> Answer<'a, Self> {
        let (flags, source, session) = (call.0.pop_var(), call.0.pop_var(), *call.0.data());
        let (flags, source) = (if flags == Val::Null { "" } else { as_str(&flags)? }, as_str(&source)?);
        session.spend(2048 + 64 * (source.len() + flags.len()) as u64)?;
        let mut inline = String::new();
        for flag in flags.chars() {
            match flag {
                'i' | 'x' | 's' | 'm' => inline += &format!("(?{flag})"),
                'p' => inline += "(?ms)",
                'g' | 'n' => {}
                _ => return Err(fail(format_args!("invalid regex flag: {flag}"))),
            }
        }
        let pattern = Pattern::new(&(inline + source));
        session.spend(pattern.as_ref().map_or(1 << 18, |pattern| pattern.size as u64))?;
        let pattern = pattern.map_err(|error| fail(error.message()))?;
        Ok(Self { session, pattern, global: flags.contains('g'), skip_empty: flags.contains('n') })
    }

    /// One match, as a list of its groups. One that took no part keeps its place.
    fn describe(&self, text: &str, captures: &Captures<'_>) -> Answer<'a> {
        let groups = captures.iter().zip(self.pattern.regex.capture_names());
        let described = groups.enumerate().map(|(index, (group, name))| {
            self.session.spend(GROUP + group.map_or(0, |group| group.end()) as u64)?;
            let fields = [
                (
                    "offset",
                    group.map_or(Val::from(-1isize), |group| text[..group.start()].chars().count().into()),
                ),
                ("length", group.map_or(0, |group| group.as_str().chars().count()).into()),
                ("string", group.map_or(Val::Null, |group| group.as_str().to_owned().into())),
            ];
            let name = (index > 0).then(|| ("name", name.map_or(Val::Null, |name| name.to_owned().into())));
            Ok(Val::obj(
                fields.into_iter().chain(name).map(|(key, value)| (key.to_owned().into(), value)).collect(),
            ))
        });
        described.collect()
    }
}

pub fn test(mut call: Call<'_>) -> Answer<'_> {
    let search = Search::new(&mut call)?;
    let text = as_str(&call.1)?;
    search.session.pay(|budget| search.pattern.is_match(text, budget)).map(Val::Bool)
}

pub fn parts(mut call: Call<'_>, keep: Keep) -> Answer<'_> {
    let search = Search::new(&mut call)?;
    let text = as_str(&call.1)?;
    let mut matches = search.pattern.regex.captures_iter(text);
    let (mut parts, mut kept_to, mut searched_to) = (Vec::<Val>::new(), 0, 0);
    loop {
        // Each search may read to the end of the text before it settles on an early match.
        search.session.pay(|budget| search.pattern.pay(text.len() - searched_to, budget))?;
        let Some(captures) = matches.next() else { break };
        let whole = captures.get(0).map_or(0..0, |whole| whole.range());
        searched_to = whole.end;
        if search.skip_empty && whole.is_empty() {
            continue;
        }
        if keep != Keep::Matches {
            parts.push(text[kept_to..whole.start].to_owned().into());
        }
        if keep != Keep::Between {
            parts.push(search.describe(text, &captures)?);
        }
        kept_to = whole.end;
        if !search.global {
            break;
        }
    }
    if keep != Keep::Matches {
        parts.push(text[kept_to..].to_owned().into());
    }
    Ok(parts.into_iter().collect())
}
