//! Choosing a scenario's galaxy options.

use super::*;

const SCENARIO: &str = r#"
galaxy = { planets = 10, layout = "web" }
faction = [{ name = "red", kind = "player", kit = "capital" }]
option = [{ name = "galaxy.planets", label = "Planet count", max = 14 }]
"#;

fn open(name: &str, scenario: &str) -> Window {
    let (window, folder) = (Window::open(name), phalanx_space_war::scenario_folder());
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(scenario).with_extension("toml"), SCENARIO).unwrap();
    window
}

#[test]
fn an_option_is_chosen_for_a_new_game() {
    let mut window = open("Olga", "arc");
    window.push_all(["New game", "Arc"]);
    type_planets(&mut window, "13");
    window.push("Start");
    window.wait(|it| it.play().is_some());
    assert_eq!(window.shown().world().planets().len(), 13);
}

#[test]
fn an_option_is_chosen_in_the_lobby_and_forgotten_with_its_scenario() {
    let mut host = open("Otto", "arch");
    host.choose_to_host("Arch");
    host.push("Open the lobby");
    host.see("Lobby");
    type_planets(&mut host, "99");
    let planets = |it: &Window| Some(Preview::read(&it.status()?.lobby.preview)?.planets.len());
    host.wait(|it| planets(it) == Some(14));
    host.harness.get_by_role_and_label(Role::ComboBox, "Scenario").click();
    host.harness.run_steps(3);
    host.harness.get_by_label("Rivals").click();
    host.wait(|it| planets(it) == Some(16));
    assert!(!host.status().unwrap().lobby.settings.options.contains_key("settings"));
}

fn type_planets(window: &mut Window, count: &str) {
    window.see("Planet count");
    window.harness.get_by_role_and_label(Role::TextInput, "Planet count").focus();
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.harness.event(egui::Event::Text(count.into()));
    window.harness.run_steps(2);
}
