//! The Rust in `docs/engine.md` is exactly the source of `examples/tug`, which CI compiles.

#[test]
fn the_tutorial_shows_the_whole_example_and_nothing_else() {
    let page = include_str!("../../../docs/engine.md");
    let blocks = page.split("```rust\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let files = [
        include_str!("../../../examples/tug/src/rules.rs"),
        include_str!("../../../examples/tug/src/bot.rs"),
        include_str!("../../../examples/tug/src/main.rs"),
    ];
    assert_eq!(Vec::from_iter(blocks).join("\n"), files.join("\n"));
}
