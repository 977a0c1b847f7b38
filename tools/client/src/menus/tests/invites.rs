//! Tests of the invite code and relay fields.

use std::net::TcpListener;

use egui::Role;
use egui_kittest::kittest::{NodeT, Queryable};
use phalanx_netplay::transport::Invite;

use super::Window;

const CODE: &str = "invite-00jmmvwm-q7f06a2d-eabvsr86-5d87b6nz-wg4jwmvr-kq1ee31h-asxxhm2e";

impl Window {
    fn can_push(&self, button: &str) -> bool {
        !self.harness.get_by_role_and_label(Role::Button, button).accesskit_node().is_disabled()
    }

    /// Waits for the error from trying to use an invite. No relay answers in these tests, so the
    /// attempt fails even in a build that supports invites.
    fn see_that_invites_were_tried(&mut self, relay: &str) {
        let causes = ["--features invites".into(), format!("cannot reach the relay {relay}")];
        self.wait(|it| {
            causes.iter().any(|cause| it.harness.query_all_by_label_contains(cause).count() > 0)
        });
    }
}

/// Returns a listening socket that never answers, and its URL.
fn silent_relay() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

#[test]
fn the_code_field_reports_a_truncated_code_and_joins_with_a_complete_one() {
    let (mut window, (_listener, relay)) = (Window::open("Ines"), silent_relay());
    let code = CODE.parse::<Invite>().unwrap().at_relay(relay.parse().unwrap()).to_string();
    window.push("Join");
    window.type_in("Address", "localhost");
    window.type_in("Invite code", &code[..40]);
    window.see("it is cut short");
    assert_eq!((window.text_in("Address").as_str(), window.can_push("Join")), ("", false));

    window.type_in("Invite code", &format!(" {} ", code.to_uppercase()));
    window.push("Join");
    window.see_that_invites_were_tried(&relay);
    assert!(window.harness.state().shell.settings.recent.is_empty());
}

#[test]
fn a_host_requests_an_invite_only_with_a_valid_relay_url() {
    let (mut window, (_listener, relay)) = (Window::open("Ivo"), silent_relay());
    window.choose_to_host("Skirmish");
    window.harness.get_by_role_and_label(Role::CheckBox, "Invite friends by a code").click();
    window.type_in("Relay", "ftp://localhost");
    window.see("a relay speaks HTTP");
    assert!(!window.can_push("Open the lobby"));

    window.type_in("Relay", &relay);
    window.push("Open the lobby");
    window.see_that_invites_were_tried(&relay);
}
