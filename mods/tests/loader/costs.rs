//! A script pays for the work that is really done on its lists, maps and fields.

use crate::mod_tests::outcomes;
use crate::pack;

const KIND: &str = r#"[[faction_kind]]
name = "k"
script = "k.rhai"
data.list = { type = ["number"] }
data.debts = { type = { "*" = "number" } }
data.raids = { type = [{ at = "point", due = "number", tags = ["text"] }] }
data.home = { type = "planet" }

[[optional_faction]]
name = "k"
kind = "k"
"#;

/// Runs a command, which has 5,000 operations, after `found`. Returns its log, or its failure.
fn run(found: &str, command: &str) -> Result<Vec<String>, String> {
    let script = format!("fn found() {{ {found} }}\nfn do_it(it) {{ {command} }}");
    let test = "const ADD = \"k\"; fn test_it() { run_command(faction(\"k\"), \"it\"); }";
    let files = [("k.toml", KIND), ("k.rhai", &*script), ("tests/a.rhai", test)];
    let outcome = outcomes(&[pack("m", &files).unwrap()]).remove(0);
    let log = outcome.log.into_iter().map(|entry| entry.text).collect();
    outcome.failure.map_or(Ok(log), |failure| Err(failure.message))
}

#[test]
fn work_in_place_costs_the_same_whatever_the_size() {
    let found =
        "for n in 0..600 { data.list.push(n); let key = `${n % 200}`; data.debts[key] = n; }";
    for work in [
        "m.list.push(n)",
        "m.list.pop()",
        "m.list.len()",
        "m.list.first()",
        "m.list[n + 1]",
        "m.list[m.list.len() - 1]",
        "m.list[m.count]",
        "m.list[random(9)] += n",
        "m.list[n * n % 7] = n",
        "m.count += n",
        "m.contains(\"list\")",
        "m[me.name] = n",
        "data.list.push(n)",
        "data.list.pop()",
        "data.list[n] += 1",
        "data.debts[\"7\"] += 1",
    ] {
        let command =
            format!("let m = #{{ list: data.list, count: 0 }}; for n in 0..40 {{ {work}; }}");
        assert_eq!(run(found, &command), Ok(Vec::new()), "{work}");
    }
    let pushes = "let a = []; for n in 0..500 { a.push(n); } log(len(a));";
    assert_eq!(run("", pushes), Ok(vec!["500".into()]));
}

#[test]
fn whatever_copies_or_searches_a_large_value_pays_for_it() {
    let start = "let s = \"x\"; for n in 0..12 { s += s; } let i = 0;
        let m = #{ list: data.list, s: s, rows: [0, data.list] };";
    let found = "for n in 0..400 { data.list.push(n); }";
    assert!(run(found, start).is_ok());
    for work in [
        "m.list",
        "m.rows[1]",
        "m.rows[-1].take(1)",
        "m.rows[if n < 0 { 0 } else { 1 }]",
        "i = 1; m.rows[i].take({ i = 0; 1 })",
        "m.list.contains(-1)",
        "[].push(m.list)",
        "m.s[4000]",
        "m.s[4000] = 'y'",
        "m.s += \"y\"",
        "m.s.len()",
        "s.contains(\"y\")",
        "data.list.contains(-1)",
    ] {
        let failure = run(found, &format!("{start} for n in 0..40 {{ {work}; }}")).unwrap_err();
        assert!(failure.contains("ran out of its 5000 operations"), "{work}: {failure}");
    }
    let grown = run("let a = [0]; for n in 0..14 { a += a; } a.push(0);", "").unwrap_err();
    assert!(grown.contains("past the limit of 16384 items"), "{grown}");
}

#[test]
fn a_change_to_a_part_of_a_field_acts_as_it_does_on_a_variable() {
    let statements = r#"
        @.list.push(1); @.list.push(2); @.list.push(3); @.list[-1] += 10; @.list[0] = @.list.len();
        log([@.list.pop(), @.list.first(), @.list.is_empty(), @.list[@.list.len() - 1]]);
        let key = "m"; @.debts[key] = 1; @.debts.z = 2; @.debts["a"] = 3; @.debts[key] += 5;
        @.debts[me.name] = 4; @.debts[me.name] *= 2; log([@.debts.remove("z"), @.debts.len()]);
        for n in 0..3 { @.raids.push(#{ at: point(n, 0), due: n, tags: [] }); }
        let i = 1; @.raids[i].due = 7; @.raids[i + 1].tags.push("a"); @.raids[2].tags[0] += "b";
        @.raids[i].at += point(0, 5); @.raids[i].tags.push({ i = 0; "c" });
        @.raids.first().tags.push("lost"); @.list += [9]; @.list.remove(0);
        @.home = me.home;
        log([@.raids[1].at.y, @.home.neighbours.len(), me.home.neighbours.len(), @.debts.a]);
        log([@.list, @.debts, @.raids]);"#;
    let start = "let d = #{ list: [], debts: #{}, raids: [], home: () };";
    let local = run("", &(start.to_owned() + &statements.replace('@', "d"))).unwrap();
    assert_eq!(local[0], "[13, 3, false, 2]");
    assert_eq!(run("", &statements.replace('@', "data")), Ok(local));
    for (command, says) in [
        ("data.list.push(\"a\");", "`list[..]` must be a number"),
        ("data.list[0];", "out of bounds"),
        ("data.debts[\"nobody\"] += 1;", "cannot join nothing"),
        ("data.raids.push(#{}); data.raids[0].dew = 1;", "unknown field \"dew\""),
    ] {
        let failure = run("", command).unwrap_err();
        assert!(failure.contains(says), "{command}: {failure}");
    }
}
