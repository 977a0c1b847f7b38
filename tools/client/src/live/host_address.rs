//! Where the match is hosted, which a player needs in order to join it again.

use std::net::SocketAddr;

use egui::Ui;
use phalanx_netplay::transport::Invite;
use phalanx_space_war::Status;

#[derive(Clone, PartialEq)]
pub(super) enum HostAddress {
    /// This machine hosts, and listens here.
    Local(SocketAddr),
    Remote(String),
    /// The host is reached by this invite code, which is too long to show.
    Invited(String),
}

impl HostAddress {
    pub(super) fn of(status: &Status) -> Option<Self> {
        let remote = status.host_address.clone().map(|it| match Invite::looks_like_code(&it) {
            true => Self::Invited(it),
            false => Self::Remote(it),
        });
        status.listening.map(Self::Local).or(remote)
    }

    pub(super) fn sentence(&self) -> String {
        match self {
            Self::Local(address) if address.ip().is_unspecified() => {
                tr!("You are the host, on UDP port {port}", port = address.port())
            }
            Self::Local(address) => tr!("You are the host, at {address}", address),
            Self::Remote(address) => tr!("The host is at {address}", address),
            Self::Invited(_) => tr!("The host's invite code is under Players").into(),
        }
    }

    pub(super) fn ui(&self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if !matches!(self, Self::Invited(_)) {
                ui.weak(self.sentence());
            }
            let (button, copied) = match self {
                Self::Local(_) => return,
                Self::Remote(address) => (tr!("Copy the address"), address),
                Self::Invited(code) => (tr!("Copy the host's invite code"), code),
            };
            if ui.button(button).clicked() {
                ui.ctx().copy_text(copied.clone());
            }
        });
    }
}
