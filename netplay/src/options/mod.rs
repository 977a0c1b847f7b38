//! How a host or a client is set up.

mod client;
mod host;

pub use client::ClientOptions;
pub use host::HostOptions;

/// The methods that both kinds of options have.
macro_rules! profile_methods {
    () => {
        /// Sets this peer's key pair. By default, a peer generates a new one each time.
        pub fn identity(mut self, identity: $crate::Identity) -> Self {
            (self.profile.identity, self.profile.request.has_stored_key) = (identity, true);
            self
        }

        /// Sets the match's password.
        pub fn password(mut self, password: impl Into<String>) -> Self {
            self.profile.password = Some(password.into());
            self
        }

        /// Lets a bot play for the local player, in whichever seat they have.
        pub fn bot(
            mut self,
            make: impl Fn(&Frame<G>, u16) -> Box<dyn Planner<G>> + Send + 'static,
        ) -> Self {
            self.profile.bot = Some(Box::new(make));
            self
        }

        /// Gives this peer the planners and bots that it needs to open later matches, seat bots,
        /// and take over as host.
        pub fn staff(mut self, staff: impl $crate::Staff<G>) -> Self {
            self.profile.staff = Some(std::sync::Arc::new(staff));
            self
        }

        /// Lets this peer fetch the assets of its match, and serve them while it hosts.
        pub fn assets(mut self, store: std::sync::Arc<dyn $crate::AssetStore<G>>) -> Self {
            self.profile.assets = Some(store);
            self
        }

        /// Adds bans that apply while this peer hosts.
        pub fn bans(mut self, bans: Vec<$crate::Ban>) -> Self {
            self.profile.bans.extend(bans);
            self
        }

        /// Makes this peer emit an [`Event::Autosave`](crate::Event::Autosave), while it hosts,
        /// whenever this much game time has passed. With 0, the default, it never does.
        pub fn autosave(mut self, seconds: u32) -> Self {
            self.profile.autosave_seconds = seconds;
            self
        }
    };
}
use profile_methods;
