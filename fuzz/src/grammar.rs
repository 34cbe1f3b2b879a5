//! Random text from `grammar.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

/// Below this depth each rule takes its first choice, which never leads back to it.
const DEEPEST: usize = 9;

static RULES: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut rules: HashMap<_, Vec<_>> = HashMap::new();
    let lines = include_str!("../grammar.txt").lines().filter(|line| !line.starts_with('#'));
    for (name, choices) in lines.filter_map(|line| line.split_once(" = ")) {
        rules.entry(name).or_default().extend(choices.split('¦').map(str::trim));
    }
    rules
});

pub fn generate(rule: &str, random: &mut Rng) -> String {
    expand(rule, random, 0)
}

fn expand(rule: &str, random: &mut Rng, depth: usize) -> String {
    if let Some((least, most)) = rule.split_once("..") {
        let width = if least.starts_with('0') { least.len() } else { 0 };
        return format!("{:0width$}", random.i64(least.parse::<i64>().unwrap()..=most.parse().unwrap()));
    }
    if let Some(optional) = rule.strip_suffix('?') {
        return if random.u8(..4) == 0 { expand(optional, random, depth) } else { String::new() };
    }
    let choices = &RULES[rule];
    let choice = choices[if depth < DEEPEST { random.usize(..choices.len()) } else { 0 }];
    let parts = choice.split(['‹', '›']).enumerate();
    parts
        .map(|(index, part)| if index % 2 == 0 { part.into() } else { expand(part, random, depth + 1) })
        .collect()
}
