//! What every transport must do. Each test runs in each [`Way`](setup::Way), over real sockets on
//! loopback. None asserts on speed.

/// Makes a test of each function for each kind of transport over plain UDP.
macro_rules! on_each_kind {
    ($($test:ident,)*) => {
        mod quic {
            $(#[test] fn $test() { super::$test(phalanx_transport::Kind::Quic.into()) })*
        }
        mod laminar {
            $(#[test] fn $test() { super::$test(phalanx_transport::Kind::Laminar.into()) })*
        }
    };
}

/// The same, and for invites too.
macro_rules! in_each_way {
    ($($test:ident,)*) => {
        on_each_kind! { $($test,)* }
        #[cfg(feature = "test-invites")]
        mod iroh {
            $(#[test] fn $test() { super::$test(crate::setup::Way::Invite) })*
        }
    };
}

mod blobs;
mod calls;
mod closing;
mod datagrams;
#[cfg(feature = "test-invites")]
mod invites;
mod ports;
mod setup;
