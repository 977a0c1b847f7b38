//! The button that copies a host's invite code.

use egui::{RichText, Ui};

/// How long "Copied" is shown after the code has been copied.
const COPIED_SECONDS: f64 = 2.0;

#[derive(Default)]
pub(super) struct InviteRow {
    /// When the code was last copied, on egui's clock.
    copied_at: Option<f64>,
}

impl InviteRow {
    pub(super) fn ui(&mut self, ui: &mut Ui, code: &str) {
        let now = ui.input(|input| input.time);
        ui.horizontal(|ui| {
            if ui.button(tr!("Copy invite code")).on_hover_text(code).clicked() {
                ui.ctx().copy_text(code.into());
                self.copied_at = Some(now);
            }
            let is_fresh = self.copied_at.is_some_and(|at| now < at + COPIED_SECONDS);
            let note = if is_fresh { tr!("Copied") } else { tr!("Friends paste it under Join") };
            ui.label(RichText::new(note).small().weak());
        });
    }
}

#[cfg(test)]
mod tests {
    use egui::{OutputCommand, Role, Ui, vec2};
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;
    use phalanx_space_war::Status;

    use crate::chat::Chat;
    use crate::live::lobby::LobbyScreen;

    #[test]
    fn the_lobby_copies_the_code_if_there_is_one() {
        let (mut screen, mut chat) = (LobbyScreen::default(), Chat::default());
        let show = move |ui: &mut Ui, status: &mut Status| drop(screen.ui(ui, status, &mut chat));
        let builder = Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(0.1);
        let mut lobby = builder.build_ui_state(show, Status::default());
        assert!(lobby.query_by_label("Copy invite code").is_none());

        lobby.state_mut().invite = Some("invite-1234".into());
        lobby.run_steps(3);
        lobby.get_by_role_and_label(Role::Button, "Copy invite code").click();
        lobby.step();
        let commands = &lobby.output().platform_output.commands;
        assert!(commands.contains(&OutputCommand::CopyText("invite-1234".into())), "{commands:?}");
        assert!(lobby.query_by_label("Copied").is_some());
        lobby.run_steps(25);
        assert!(lobby.query_by_label("Copied").is_none());
    }
}
