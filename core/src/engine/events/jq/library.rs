//! The functions that a filter may call, and those of them that are written in jq.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use jaq_core::load::parse::{Def, Term};

use super::{meter, syntax};

/// Listed rather than excluded, so that a new release of jaq cannot bring in one that loops or reads a clock.
pub const ALLOWED: &str = "\
    @base64 @base64d @json @text IN abs add all any arrays ascii_downcase ascii_upcase booleans capture \
    ceil contains empty endswith error exp explode fabs false first flatten floor from_entries fromdate \
    fromdateiso8601 fromjson getpath gmtime group_by gsub has implode in index indices inside isempty \
    iterables join keys keys_unsorted last leaf_paths length limit log log10 log2 ltrim ltrimstr map \
    map_values match max max_by min min_by mktime not nth null nulls numbers objects paths pow reverse \
    rindex round rtrim rtrimstr scalars scan select skip sort sort_by split splits sqrt startswith \
    strftime strings strptime sub test to_entries toarray toboolean todate todateiso8601 tojson tonumber \
    tostring transpose trim true trunc type unique unique_by utf8bytelength values walk with_entries";

/// What jq has and jaq lacks, and what jaq defines otherwise than jq or by means that cannot be metered.
const OWN: &str = r#"
    def IN(candidates): any(candidates == .; .);
    def IN(source; candidates): any(source == candidates; .);
    def fabs: abs;
    def toarray: if isarray then . else [.] end;
    def paths: iterables | keys_unsorted[] as $key | [$key], [$key] + (.[$key] | paths);
    def paths(wanted): . as $whole | paths | select(. as $path | $whole | getpath($path) | wanted);
    def leaf_paths: paths(scalars);
    def map_values(change): .[] |= first(change);
    def walk(change):
      def visit: if isarray then map(visit) elif isobject then map_values(visit) end | change;
      visit;
    def transpose: . as $rows | [max_by(length) // [] | keys_unsorted[] as $index | [$rows[][$index]]];
    def join($glue):
      reduce (.[] | if . == null then "" else tostring end) as $part
        (null; if . == null then $part else . + $glue + $part end) // "";
    def from_entries:
      reduce .[] as $entry ({};
        ($entry | .key // .Key // .name // .Name) as $key
        | if $key | isstring | not then error("an entry's key must be a string") end
        | . + {($key): ($entry | if has("value") then .value else .Value end)});
    def with_entries(change): to_entries | map(change) | from_entries;
    def flatten: [.[] | recurse(arrays[]) | select(isarray | not)];
    def flatten($depth):
      if $depth < 0 then error("the depth must not be negative") end
      | [.[] | if isarray and $depth > 0 then flatten($depth - 1)[] end];
    def index($sought): if . != null then indices($sought)[0] end;
    def rindex($sought): if . != null then indices($sought)[-1] end;
    def scan(pattern; flags):
      matches(pattern; "g" + flags)[] | map(.string) | if length > 1 then .[1:] else .[0] end;
    def scan(pattern): scan(pattern; "");
"#;

/// jaq's definitions that a native function of ours stands in for.
const NATIVE: [Signature<'static>; 2] = [("test", 2), ("tonumber", 0)];

type Signature<'a> = (&'a str, usize);

struct Entry {
    metered: Def<&'static str>,
    calls: BTreeSet<Signature<'static>>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let standard = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs());
    let own = jaq_core::load::parse(OWN, |parser| parser.defs()).unwrap_or_default();
    let replaced: BTreeSet<_> = own.iter().map(signature).chain(NATIVE).collect();
    let definitions = standard.filter(|definition| !replaced.contains(&signature(definition))).chain(own);
    let entry = |mut definition: Def<&'static str>| Entry {
        calls: calls(&mut definition.body),
        metered: Def { body: meter::rewrite(definition.body), ..definition },
    };
    definitions.map(entry).collect()
});

fn signature<'a>(definition: &Def<&'a str>) -> Signature<'a> {
    (definition.name, definition.args.len())
}

fn calls<'a>(term: &mut Term<&'a str>) -> BTreeSet<Signature<'a>> {
    let mut calls = BTreeSet::new();
    syntax::walk(term, &mut |term| match term {
        Term::Call(name, arguments) => _ = calls.insert((*name, arguments.len())),
        Term::Str(Some(format), _) => _ = calls.insert((*format, 0)),
        _ => {}
    });
    calls
}

/// The metered definitions that a term uses. Compiling only these keeps a job small and quick to add.
pub fn needed_by<'a>(term: &mut Term<&'a str>) -> Vec<Def<&'a str>> {
    let mut wanted = calls(term);
    let mut needed = Vec::new();
    // A definition calls only earlier ones.
    for entry in ENTRIES.iter().rev() {
        if wanted.contains(&signature(&entry.metered)) {
            wanted.extend(&entry.calls);
            needed.push(entry.metered.clone());
        }
    }
    needed.reverse();
    needed
}
