//! A new player's way from the title screen through a tutorial.

use super::*;

#[test]
fn a_finished_tutorial_is_ticked_off_and_offers_the_next() {
    let mut window = Window::open("Noor");
    window.push_all(["New here? Learn to play", "The economy", "Start: The economy"]);
    for step in 1..=10 {
        window.see(&format!("{step}/10"));
        // A guide takes no answer in its first half second.
        window.harness.run_steps(26);
        window.push(match step {
            1 => "Next",
            10 => "Finish",
            _ => "Skip",
        });
    }
    window.see("Start: Hacking");
    window.see("The economy (done)");
    window.push("Back");
    window.see("New game");
    assert!(window.harness.query_by_label("New here? Learn to play").is_none());
    assert!(Settings::load(&window.settings).unwrap().tutorials_done.contains("tutorial-economy"));
}
