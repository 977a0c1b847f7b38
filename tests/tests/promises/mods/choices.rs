//! A player's answer is a command, which every peer checks against what was on offer.

use phalanx_engine::view::Viewer;
use phalanx_engine::{Game, Origin};
use phalanx_sim::{Choice, Command, Content, Target};

use super::Trial;

const DIALOG: &str = r#"
    fn found() {
        ask(red(), "Well?", [
            #{ label: "Pay", command: "deed", value: 7, cost: #{ dust: 3 } },
            #{ label: "Too dear", command: "deed", cost: #{ dust: 6 } },
            #{ label: "Aim", command: "aim", target: "planet", cost: #{ dust: 1 } },
            #{ label: "Free", command: "deed", value: 0 },
        ], #{ seconds: 3 });
    }
    fn do_deed(choice) { log([choice.player, choice.value, resource(choice.player, "dust")]); }
    fn do_aim(choice) { if choice.planet == me.home { refuse("not here"); } log(choice.planet); }"#;

fn press(trial: &Trial, player: &str, label: &str, target: Option<Target>) -> Command {
    let widget = trial.world().widgets_for(Some(trial.key("red"))).next().unwrap();
    let Content::Panel(panel) = &widget.content else { panic!("it is no panel") };
    let button = panel.buttons().find(|it| it.label == label).unwrap();
    Command::Choose { faction: trial.key(player), choice: Choice::new(widget, button, target) }
}

#[test]
fn a_dialog_is_answered_once_by_whom_it_asks_at_the_price_that_it_shows() {
    let mut trial = Trial::new(DIALOG, "");
    let pay = press(&trial, "red", "Pay", None);
    let mut cheaper = pay.clone();
    let Command::Choose { choice, .. } = &mut cheaper else { unreachable!() };
    choice.button.cost.clear();
    for (command, why) in [
        (cheaper, "no longer on offer"),
        (press(&trial, "blue", "Pay", None), "no longer on offer"),
        (press(&trial, "red", "Too dear", None), "not enough dust: it takes 6, and you have 5"),
        (press(&trial, "red", "Aim", None), "not of the kind"),
    ] {
        assert!(trial.command(&command).is_err_and(|it| it.contains(why)), "{why}");
    }
    let admit = |seat| trial.subject.game.admit(trial.world(), Origin::Seat(seat), pay.clone());
    assert!(admit(0).is_ok() && admit(1).is_err());
    trial.command(&pay).unwrap();
    assert!(trial.command(&pay).is_err());
    assert_eq!(trial.run(40), ["[red, 7, 2]"]);
}

#[test]
fn a_choice_that_fails_is_refunded_and_can_be_made_again() {
    let mut trial = Trial::new(DIALOG, "");
    let planets = Vec::from_iter(trial.world().planets().map(|it| Target::Planet(it.key())));
    let refusal = trial.command(&press(&trial, "red", "Aim", Some(planets[0]))).unwrap_err();
    assert_eq!(refusal, "not here");
    trial.command(&press(&trial, "red", "Aim", Some(planets[1]))).unwrap();
    assert_eq!(trial.run(0), ["moor"]);
    assert_eq!(trial.world().resource(trial.key("red"), "dust"), Ok(4));
}

#[test]
fn an_unanswered_dialog_gets_its_first_free_choice() {
    let mut trial = Trial::new(DIALOG, "");
    assert_eq!((trial.run(29), trial.run(30)), (vec![], vec!["[red, 0, 5]".into()]));
    assert_eq!(trial.world().widgets_for(Some(trial.key("red"))).count(), 0);
}

#[test]
fn a_dialog_closes_in_time_even_if_its_default_is_refused() {
    let script = r#"fn found() { ask((), "Well?", [#{ label: "Yes", command: "deed" }], #{ seconds: 1 }); }
        fn do_deed(choice) { log("asked"); refuse("no"); }"#;
    let mut trial = Trial::new(script, "");
    assert_eq!((trial.run(40), trial.world().widgets_for(None).count()), (vec!["asked".into()], 0));
}

#[test]
fn a_streaming_player_is_sent_only_their_own_widgets() {
    let trial = Trial::new(
        r#"fn found() {
            set_objective(red(), "secret", "Go");
            show_panel((), "stall", #{ n: "4" });
            set_objective(blue(), "other", "Stay {x}", #{ values: #{ x: "{x}" } });
        }"#,
        "",
    );
    let backdrop = trial.subject.game.backdrop(trial.world(), &Viewer::seat(1));
    let ids = |name| Vec::from_iter(backdrop.widgets_for(Some(trial.key(name))).map(|it| &*it.id));
    assert_eq!((ids("red"), ids("blue")), (vec!["stall"], vec!["stall", "other"]));
    let other = backdrop.widgets_for(Some(trial.key("blue"))).last().unwrap();
    assert_eq!(other.fill("{x}{y} {"), "{x}{y} {");
}
