//! One link, from its [handshake](super::handshake) to its last message.

use std::mem::replace;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use phalanx_engine::codec;
use phalanx_transport::{Address, Contact};

use super::channel::Channel;
use super::handshake::{
    Call, Caller, ChallengeSent, Credentials, FromCallee, FromCaller, HelloSent,
};
use super::message::{MAX_HANDSHAKE_BYTES, MAX_TO_CLIENT_BYTES};
use crate::text::printable;
use crate::{Failure, PublicKey, Stats};

/// How long a caller has to prove who it is.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a closing link waits for its last message to be acknowledged.
const LINGER: Duration = Duration::from_secs(5);

pub(crate) struct Link {
    pub(crate) channel: Channel,
    pub(crate) contact: Contact,
    phase: Phase,
    opened_at: Duration,
}

enum Phase {
    /// This peer has called, and has said hello.
    AwaitingChallenge(Box<HelloSent>),
    /// The peer that was called has proved that it has this key, and has been sent the request.
    Answered(PublicKey),
    /// This peer has been called. It has the challenge that it sent once the caller has said hello.
    AwaitingProof(Option<Box<ChallengeSent>>),
    /// The caller has proved who it is.
    Accepted,
    /// The last message was queued at this time.
    Closing(Duration),
}

/// Something that has happened on a link.
pub(crate) enum Incoming {
    /// A caller has proved who it is.
    Caller(Caller),
    Message(Vec<u8>),
    /// A message that was sent only once.
    Unreliable(Vec<u8>),
    Blob(Vec<u8>),
    /// How many bytes of a blob have arrived, and its size.
    Progress(u64, u64),
    /// A call has failed or has been refused. The link is closed.
    Failed(Failure),
    /// The link is closed, for this reason.
    Lost(String),
}

impl Link {
    pub(super) fn outgoing(now: Duration, contact: Contact, call: Call, own: &Credentials) -> Self {
        let (sent, hello) = HelloSent::new(call, own);
        let mut channel = Channel::new(now, MAX_TO_CLIENT_BYTES);
        channel.send(&hello);
        Self { channel, contact, phase: Phase::AwaitingChallenge(Box::new(sent)), opened_at: now }
    }

    pub(super) fn incoming(now: Duration, contact: Contact) -> Self {
        let channel = Channel::new(now, MAX_HANDSHAKE_BYTES);
        Self { channel, contact, phase: Phase::AwaitingProof(None), opened_at: now }
    }

    /// The key of the peer that this one has called, once it has proved it.
    pub(crate) fn callee_key(&self) -> Option<PublicKey> {
        if let Phase::Answered(key) = self.phase { Some(key) } else { None }
    }

    pub(super) fn is_closing(&self) -> bool {
        matches!(self.phase, Phase::Closing(_))
    }

    /// Whether the other end is a caller that has not proved who it is, or is being sent away.
    pub(super) fn is_stranger(&self) -> bool {
        matches!(self.phase, Phase::AwaitingProof(_) | Phase::Closing(_))
    }

    /// Returns the addresses at which the other end might be called, given the port of its own
    /// socket. The first is the address seen from here. The second is what it would be without a
    /// relay or a router that changes ports, and is also how a peer without invite support might
    /// reach an invited one.
    pub(crate) fn addresses(&self, port: u16) -> Vec<Address> {
        let seen = self.contact.address.clone();
        let direct = self.ip().map(|ip| Address::Udp((ip, port).into())).filter(|it| *it != seen);
        [seen].into_iter().chain(direct).collect()
    }

    /// The other end's IP address, or for IPv6 its /64 network, since one machine can use every
    /// address in it.
    ///
    /// Returns `None` if a relay hides the address. An invite's key is no substitute, since anybody
    /// can generate a new one.
    pub(crate) fn network(&self) -> Option<IpAddr> {
        self.ip().map(|ip| match ip {
            IpAddr::V6(ip) if !ip.is_loopback() => Ipv6Addr::from(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        })
    }

    fn ip(&self) -> Option<IpAddr> {
        match self.contact.address {
            Address::Udp(address) | Address::Invited(_, Some(address)) => Some(address.ip()),
            _ => None,
        }
    }

    pub(super) fn send_last(&mut self, now: Duration, message: &[u8]) {
        self.channel.send_encoded(message);
        if !self.is_closing() {
            self.phase = Phase::Closing(now);
        }
    }

    pub(super) fn refuse(&mut self, now: Duration, reason: &str) {
        tracing::debug!("a peer was refused: {reason}");
        self.send_last(now, &codec::encode(&FromCallee::Refused(reason.to_owned())));
    }

    /// Why the link should be closed now, if it should.
    pub(super) fn expiry(&self, now: Duration) -> Option<String> {
        match self.phase {
            Phase::Closing(since) if self.channel.backlog() == 0 || now >= since + LINGER => {
                Some("it has sent its last message".into())
            }
            Phase::AwaitingProof(_) if now >= self.opened_at + HANDSHAKE_TIMEOUT => {
                Some(format!("it did not say hello in {HANDSHAKE_TIMEOUT:?}"))
            }
            _ => self.channel.check(now).err().map(|fault| fault.to_string()),
        }
    }

    /// Returns what a datagram brings. If that ends in a failure or a loss, the link must be closed.
    pub(super) fn receive(
        &mut self,
        now: Duration,
        datagram: &[u8],
        own: &Credentials,
        traffic: &mut Stats,
    ) -> Vec<Incoming> {
        let is_open = matches!(self.phase, Phase::Answered(_) | Phase::Accepted);
        let unreliable = self.channel.handle_datagram(now, datagram, traffic);
        let mut all = Vec::from_iter(unreliable.filter(|_| is_open).map(Incoming::Unreliable));
        while !matches!(all.last(), Some(Incoming::Failed(_) | Incoming::Lost(_))) {
            match self.channel.poll_encoded() {
                Ok(None) => break,
                Ok(Some(message)) => all.extend(self.on_message(now, message, own)),
                Err(fault) => all.push(Incoming::Lost(fault.to_string())),
            }
        }
        all
    }

    /// Handles a message that is part of the handshake, and passes on any other.
    fn on_message(&mut self, now: Duration, bytes: Vec<u8>, own: &Credentials) -> Option<Incoming> {
        match self.phase {
            Phase::Closing(_) => None,
            Phase::AwaitingProof(_) => {
                self.accept(&bytes, own).inspect_err(|reason| self.refuse(now, reason)).ok()?
            }
            Phase::Accepted => Some(Incoming::Message(bytes)),
            _ if let Ok(FromCallee::Refused(why)) = codec::decode(&bytes) => {
                Some(Incoming::Failed(Failure::Refused(printable(&why))))
            }
            Phase::AwaitingChallenge(_) => self.prove(&bytes, own).err().map(Incoming::Failed),
            Phase::Answered(_) => Some(Incoming::Message(bytes)),
        }
    }

    /// Takes a caller's hello or its proof. An error is the reason to refuse it.
    fn accept(&mut self, message: &[u8], own: &Credentials) -> Result<Option<Incoming>, String> {
        match (replace(&mut self.phase, Phase::Accepted), codec::decode(message)) {
            (Phase::AwaitingProof(None), Ok(FromCaller::Hello { protocol, introduction })) => {
                let (sent, reply) =
                    ChallengeSent::new(&self.contact, protocol, &introduction, own)?;
                self.channel.send(&reply);
                self.phase = Phase::AwaitingProof(Some(Box::new(sent)));
                Ok(None)
            }
            (Phase::AwaitingProof(Some(sent)), Ok(FromCaller::Proof(proof))) => {
                let addresses = self.addresses(proof.port);
                Ok(Some(Incoming::Caller(sent.check(*proof, addresses)?)))
            }
            _ => Err("you sent an unexpected message".into()),
        }
    }

    /// Answers the challenge of the peer that was called.
    fn prove(&mut self, message: &[u8], own: &Credentials) -> Result<(), Failure> {
        let (Phase::AwaitingChallenge(sent), Ok(FromCallee::Challenge(challenge))) =
            (replace(&mut self.phase, Phase::Closing(self.opened_at)), codec::decode(message))
        else {
            return Err(Failure::HostLost("it sent an unexpected message".into()));
        };
        self.channel.send(&sent.prove(&self.contact, &challenge, &own.identity)?);
        self.phase = Phase::Answered(challenge.key);
        Ok(())
    }
}
