//! Hosting and joining by invite code.

use std::path::Path;
use std::time::Duration;

use phalanx_netplay::transport::{
    Address, Input, Invite, InviteOptions, LinkId, Output, RelayUrl, Socket, Transport,
};

use crate::error::Error;
use crate::network::identity;
use crate::options::{HostArgs, JoinArgs, PeerArgs};
use crate::terminal;

/// Returns the invite code, if the user gave one in place of an address.
pub(crate) fn from_args(args: &JoinArgs) -> Result<Option<Invite>, Error> {
    let words: Vec<_> = args.address.iter().chain(&args.rest).map(String::as_str).collect();
    let (text, peer) = (words.join(" "), &args.peer);
    if Invite::looks_like_code(&text) {
        let invite: Invite = text.parse().map_err(|error| Error::BadInput(format!("{error}")))?;
        Ok(Some(peer.relay.iter().cloned().fold(invite, Invite::at_relay)))
    } else if !args.rest.is_empty() {
        Err(Error::BadInput(format!("{text:?} is neither one address nor an invite code")))
    } else {
        refuse_relay(peer, "joining by an invite code").map(|()| None)
    }
}

/// Sets up a host's socket to accept invited players, if `--invite` was given.
pub(crate) fn for_host(socket: Socket, args: &HostArgs) -> Result<Socket, Error> {
    if !args.invite {
        return refuse_relay(&args.peer, "--invite").map(|()| socket);
    }
    let secret = args.resume.as_deref().map(stable_secret).transpose()?;
    open(socket, args.peer.relay.as_ref(), secret, &args.peer)
}

pub(crate) fn for_joiner(
    socket: Socket,
    invite: &Invite,
    args: &PeerArgs,
) -> Result<Socket, Error> {
    open(socket, invite.relay(), None, args)
}

/// Names the relay for a message.
pub(crate) fn relay_name(relay: Option<&RelayUrl>) -> String {
    relay.map_or("the public relays".into(), |url| format!("the relay {url}"))
}

fn open(
    socket: Socket,
    relay: Option<&RelayUrl>,
    secret: Option<Vec<u8>>,
    args: &PeerArgs,
) -> Result<Socket, Error> {
    let mut options = InviteOptions::default();
    (options.relay, options.secret) = (relay.cloned(), secret);
    options.certificates = args.relay_cert.clone();
    Ok(socket.with_invites(&options)?)
}

fn refuse_relay(args: &PeerArgs, purpose: &str) -> Result<(), Error> {
    match args.relay.is_some() || args.relay_cert.is_some() {
        true => Err(Error::BadInput(format!("--relay and --relay-cert are only for {purpose}"))),
        false => Ok(()),
    }
}

/// Returns a secret that is the same on every start with this `--resume` file. A restarted server
/// then has the same invite code, so its players can reconnect.
fn stable_secret(resume: &Path) -> Result<Vec<u8>, Error> {
    let path = std::path::absolute(resume).unwrap_or_else(|_| resume.into());
    Ok([&identity::secret()?, path.as_os_str().as_encoded_bytes()].concat())
}

/// A transport that prints whether a connection by invite is direct or goes through the relay.
pub(crate) struct PathLogger<T> {
    transport: T,
    was_direct: Option<bool>,
}

impl<T> PathLogger<T> {
    pub(crate) fn new(transport: T) -> Self {
        Self { transport, was_direct: None }
    }
}

impl<T: Transport> Transport for PathLogger<T> {
    fn send(&mut self, output: Output) {
        self.transport.send(output);
    }

    fn receive(&mut self, timeout: Duration) -> Option<Input> {
        let input = self.transport.receive(timeout)?;
        let address = match &input {
            Input::Connected(LinkId::Outgoing(_), contact) => &contact.address,
            Input::Moved(LinkId::Outgoing(_), address) => address,
            _ => return Some(input),
        };
        if let Address::Invited(_, direct) = address
            && self.was_direct.replace(direct.is_some()) != Some(direct.is_some())
        {
            terminal::note(match direct {
                Some(address) => format!("the link is direct, to {address}"),
                None => "the link goes through the relay".into(),
            });
        }
        Some(input)
    }
}
