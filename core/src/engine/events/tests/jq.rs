use super::*;
use crate::ErrorCode::*;
use crate::engine::events::budget::Budget;
use crate::engine::events::jq::{Program, to_val, to_value};

fn run_within(source: &str, input: &Json, limits: &Limits) -> Result<Json> {
    let output = Program::new(source)?.first(to_val(&value(input)), &Budget::new(limits))?;
    Ok(output.map_or(Json::Null, |output| serde_json::to_value(to_value(&output)).unwrap()))
}

fn run(source: &str, input: &Json) -> Result<Json> {
    run_within(source, input, &Limits::default())
}

#[test]
fn metering_leaves_the_meaning_of_jq_alone() {
    let input = json!({"n": 7, "s": "Ab-cd", "k": "n", "list": [3, 1, 2, 1], "o": {"a": 1, "b": null}, "big": 9007199254740993i64});
    let cases = [
        (".n * 2 - 1 + 9 % 4", json!(14)),
        (".n / 2, 0", json!(3.5)),
        (".big", json!(9007199254740993i64)),
        (
            "[.n < 7, .n <= 7, .n > 7, .n >= 7, .n == 7.0, .n != 7]",
            json!([false, true, false, true, true, false]),
        ),
        ("[.[.k], .list[.o.a], .list[1:-1], .s[:2], .missing.x, .n.x?]", json!([7, 1, [1, 2], "Ab", null])),
        (
            ".n as $n | {$n, s, (.k + \"x\"): 1, \"\\(.n)\": 2}",
            json!({"n": 7, "s": "Ab-cd", "nx": 1, "7": 2}),
        ),
        (". as {list: [$first], $n} | $first + $n", json!(10)),
        ("if .n > 9 then 1 elif .o.b then 2 else .o.b // 3 end", json!(3)),
        ("[try error(\"x\") catch ., (error(\"y\"))?]", json!(["x"])),
        ("[reduce .list[] as $x (0; . + $x), foreach .list[] as $x (0; . + $x)]", json!([7, 3, 4, 6, 7])),
        ("[label $out | .list[] | if . == 2 then break $out end]", json!([3, 1])),
        ("[.. | numbers] | length", json!(7)),
        (
            ".list | [sort, unique, min, max, add, first, last, nth(2), index(1), rindex(1)]",
            json!([[1, 1, 2, 3], [1, 2, 3], 1, 3, 7, 3, 1, 2, 1, 3]),
        ),
        (
            ".list | [sort_by(-.), group_by(. > 1), map(select(. > 1)), reverse]",
            json!([[3, 2, 1, 1], [[1, 1], [3, 2]], [3, 2], [1, 2, 1, 3]]),
        ),
        (
            ".list | [any(. > 2), all(. > 2), contains([2]), inside([1]), isempty(.[])]",
            json!([true, false, true, false, false]),
        ),
        (
            "[(.n | IN(1, 7)), IN(.list[]; 5), (\"a\" | in({a: 1})), (.o | has(\"b\"))]",
            json!([true, false, true, true]),
        ),
        (
            ".o | [keys, map_values(. // 0), with_entries(select(.value)), getpath([\"a\"])]",
            json!([["a", "b"], {"a": 1, "b": 0}, {"a": 1}, 1]),
        ),
        ("[[1, [2, [3]]] | flatten, flatten(1), [limit(1; .[])]]", json!([[1, 2, 3], [1, 2, [3]], [1]])),
        ("[([1, null, \"a\"], []) | join(\"-\")]", json!(["1--a", ""])),
        (
            ".s | [ascii_downcase, split(\"-\"), ltrimstr(\"A\"), endswith(\"d\"), length, type]",
            json!(["ab-cd", ["Ab", "cd"], "b-cd", true, 5, "string"]),
        ),
        (
            ".s | [test(\"^a\"), test(\"^a\"; \"i\"), sub(\"[a-z]\"; \"_\"), gsub(\"[a-z]\"; \"_\")]",
            json!([false, true, "A_-cd", "A_-__"]),
        ),
        (
            ".s | [capture(\"-(?<tail>.*)\"), [scan(\"\\\\w+\")], [splits(\"-\")], match(\"cd\").offset]",
            json!([{"tail": "cd"}, ["Ab", "cd"], ["Ab", "cd"], 3]),
        ),
        (
            "[(\"12\" | tonumber), (.o | tojson | fromjson), @json \"\\(.k)\", (-2.5 | floor, fabs), (9 | sqrt == 3)]",
            json!([12, {"a": 1, "b": null}, "\"n\"", -3, 2.5, true]),
        ),
        (
            "\"2027-01-04T09:00:00+01:00\" | fromdate | [., todate]",
            json!([1_799_049_600, "2027-01-04T08:00:00Z"]),
        ),
        (
            r#""2027-01-04T09:00:00+01:00" | fromdate | [gmtime, (gmtime | mktime), strftime("%a %H")]"#,
            json!([[2027, 0, 4, 8, 0, 0, 1, 3], 1_799_049_600, "Mon 08"]),
        ),
        (
            r#"[("4/1/2027" | strptime("%d/%m/%Y")), ("2027-01-04 9:30 +0100" | strptime("%F %H:%M %z")) | todate]"#,
            json!(["2027-01-04T00:00:00Z", "2027-01-04T08:30:00Z"]),
        ),
        (r#"[("é?" | @base64), ("w6k=", "w6k" | @base64d)]"#, json!(["w6k/", "é", "é"])),
        (
            "[pow(2; 10), (1000 | log10), (8 | log2), (0 | exp | log), (-2.5 | trunc)]",
            json!([1024, 3, 3, 0, -2]),
        ),
        (
            "{a: [1, {b: 2}]} | [[paths], [paths(type == \"object\")], [leaf_paths]]",
            json!([[["a"], ["a", 0], ["a", 1], ["a", 1, "b"]], [["a", 1]], [["a", 0], ["a", 1, "b"]]]),
        ),
        ("{a: [1, {b: 2}]} | walk(if type == \"number\" then . + 1 end)", json!({"a": [2, {"b": 3}]})),
        ("[([[1], [2, 3]], [] | transpose), (1, [1] | toarray)]", json!([[[1, 2], [null, 3]], [], [1], [1]])),
    ];
    let long_list = format!(".n | IN({}7)", "0, ".repeat(150));
    for (source, expected) in cases.into_iter().chain([(long_list.as_str(), json!(true))]) {
        assert_eq!(
            run(source, &input).unwrap_or_else(|error| panic!("{source}: {error}")),
            expected,
            "{source}"
        );
    }
}

#[test]
fn what_could_loop_or_look_outside_is_refused_where_it_stands() {
    let cases = [
        ("${ def f: f; f }", "f", "without end"),
        ("${ [range(1e9)] }", "range", "without end"),
        ("${ \"\\(repeat(1))\" }", "repeat", "without end"),
        ("${ .[until(false; .)] }", "until", "without end"),
        ("${ . as {(recurse): $x} | 1 }", "recurse", "without end"),
        ("${ {a: now} }", "now", "outside"),
        ("${ $ENV.HOME }", "$ENV", "outside"),
        ("${ try 1 catch input }", "input", "outside"),
        ("${ $workflow.input }", "$workflow", "not defined"),
        ("${ lenght }", "lenght", "not defined"),
        ("${ length(1) }", "length", "not defined"),
        (".a = 1", ".a = 1", "assign"),
    ];
    for (source, place, reason) in cases {
        let error = Program::new(source).unwrap_err();
        assert_eq!((error.code(), &source[error.span().unwrap()]), (Unsupported, place));
        assert!(error.message().contains(reason), "{error}");
    }
    for source in ["${ .a", "${ }", "${ .a == }", "${ \"é }", "${ (.a }", "import \"a\" as a; 1"] {
        assert_eq!(Program::new(source).unwrap_err().code(), Syntax, "{source}");
    }
    assert_eq!(run("{now: 1, range: 2} | .now + .range", &json!(null)).unwrap(), 3);
}

#[test]
fn what_would_fill_time_or_memory_is_stopped_and_cannot_be_caught() {
    let input = json!({"list": (0..2000).collect::<Vec<_>>(), "text": "a".repeat(20_000)});
    let limits = Limits { steps: Limits::default().steps / 16, ..Limits::default() };
    let sources = [
        "\"x\" * 100000000000".into(),
        "100000000000 * \"x\"".into(),
        format!(".text{}", " | . + .".repeat(30)),
        format!(".text{}", " | \"\\(.)\\(.)\"".repeat(14)),
        format!("1{} | tojson", " | [., .]".repeat(30)),
        format!(".text{}", " | tojson".repeat(30)),
        format!("[1{}]", " | (., .)".repeat(30)),
        ". as $in | [.list[] | $in.list[] | $in.list[]]".into(),
        ". as $in | .list[] | [$in.list][][]?.x?".into(),
        ". as $in | .list[] | try ($in.list | .x) catch empty".into(),
        ". as $in | .list[] | $in.text[1:] | empty".into(),
        ". as $in | .list[] | select($in != $in)".into(),
        "reduce .list[] as $x ([1]; . + .)".into(),
        ".text as $text | .list | join($text)".into(),
        ".text as $text | .list | map_values($text)".into(),
        ".text as $text | .text | gsub(\"a\"; $text)".into(),
        ".text | test(\"a{999}b\")".into(),
        ".list | contains(reverse)".into(),
        "reduce .list[] as $x (1; @base64)".into(),
        "reduce .list[] as $x (1; walk([., .]))".into(),
        "(\"%c\" * 99999) as $pattern | .list | map(strftime($pattern) | empty)".into(),
    ];
    for source in sources {
        let error = run_within(&format!("try ({source}) catch 1"), &input, &limits).unwrap_err();
        assert_eq!(error.code(), SearchLimit, "{source}: {error}");
    }
    assert_eq!(run("reduce .list[] as $x (0; [.])", &input).unwrap_err().code(), TooLarge);
    for source in [
        "reduce .list[] as $x (2; . * .)",
        "0 / 0",
        "\"[\" * 99999 | fromjson",
        "[.list[] | 9007199254740993, 9007199254740992.0] | sort",
    ] {
        assert_eq!(run(source, &input).unwrap_err().code(), Invalid, "{source}");
    }
}

#[test]
fn an_ordinary_filter_can_read_the_largest_event() {
    let items: Vec<_> = (0..30_000).map(|n| json!({"sku": format!("s{n}"), "price": n})).collect();
    let source = "any(.items[]; .price < 0) or (.items | map(.price) | add) > 0";
    assert_eq!(run(source, &json!({"items": items})).unwrap(), true);
}

#[test]
fn the_deepest_expression_of_each_kind_fits_the_stack_and_a_deeper_one_is_refused() {
    let kinds = [
        ("(", ")"),
        ("[", "]"),
        ("-", ""),
        ("try ", ""),
        ("", "|."),
        ("", "+1"),
        ("", " or 1"),
        ("", "//1"),
        ("(- try ", ")"),
        ("if [", "] then 1 end"),
        ("{a:", "}"),
        ("[[1]]|sort_by(", ")"),
        ("{a:1}|with_entries(", ")"),
        ("", ",1"),
        ("", " .a?"),
        ("", "?"),
        ("", "|not"),
        ("", "|tostring"),
        (". as $x|", ""),
        ("if . then ", " end"),
        ("\"\\(", ")\""),
        ("any(1;", ")"),
        ("\"a\"|gsub(\"a\";", ")"),
    ];
    for (before, after) in kinds {
        let nested = |depth: usize| format!("{}1{}", before.repeat(depth), after.repeat(depth));
        assert_eq!(Program::new(&nested(5000)).unwrap_err().code(), TooLarge, "{}", nested(2));
        let depths: Vec<_> = (1..500).collect();
        let deepest = depths.partition_point(|depth| Program::new(&nested(*depth)).is_ok());
        assert!(deepest >= 5, "{}", nested(2));
        // One level more gets as far as the parser.
        (deepest..60).chain([99, 199, 399]).for_each(|depth| _ = Program::new(&nested(depth)));
        let outcome = run(&nested(deepest), &json!(1));
        assert!(outcome.is_ok() || outcome.is_err_and(|error| error.code() != TooLarge));
    }
}
