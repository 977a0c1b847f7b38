//! What every transport must do. Each test runs on each [`Kind`](phalanx_transport::Kind), over
//! real sockets on loopback. None asserts on speed.

/// Makes two tests of each function that takes a kind.
macro_rules! on_each_kind {
    ($($test:ident,)*) => {
        mod quic {
            $(#[test] fn $test() { super::$test(phalanx_transport::Kind::Quic) })*
        }
        mod laminar {
            $(#[test] fn $test() { super::$test(phalanx_transport::Kind::Laminar) })*
        }
    };
}

mod calls;
mod closing;
mod datagrams;
mod parcels;
mod setup;
