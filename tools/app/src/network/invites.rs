//! HostArgs and joining by invite code.

use std::path::Path;
use std::time::Duration;

use phalanx_netplay::transport::{
    Address, Input, Invite, InviteOptions, LinkId, Output, RelayUrl, Socket, Transport,
};

use crate::error::Error;
use crate::network::identity;
use crate::options::{HostArgs, JoinArgs, PeerArgs};
use crate::terminal;

/// The code that a joiner has given in place of an address, if they have.
pub(crate) fn given(args: &JoinArgs) -> Result<Option<Invite>, Error> {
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

/// Lets a host's socket take invited players, if it is to.
pub(crate) fn for_host(socket: Socket, args: &HostArgs) -> Result<Socket, Error> {
    if !args.invite {
        return refuse_relay(&args.peer, "--invite").map(|()| socket);
    }
    let secret = args.resume.as_deref().map(lasting_secret).transpose()?;
    open(socket, args.peer.relay.as_ref(), secret, &args.peer)
}

pub(crate) fn for_joiner(
    socket: Socket,
    invite: &Invite,
    args: &PeerArgs,
) -> Result<Socket, Error> {
    open(socket, invite.relay(), None, args)
}

/// Where the peers of a match wait, in words.
pub(crate) fn place(relay: Option<&RelayUrl>) -> String {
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

/// A server's players wait for it to come back, so its code must outlast its process.
fn lasting_secret(resume: &Path) -> Result<Vec<u8>, Error> {
    let path = std::path::absolute(resume).unwrap_or_else(|_| resume.into());
    Ok([&identity::secret()?, path.as_os_str().as_encoded_bytes()].concat())
}

/// A transport that tells its user which way the packets of its calls by invite go.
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
