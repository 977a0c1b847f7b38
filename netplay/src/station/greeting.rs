//! Taking each link through the [handshake](super::handshake).

use std::time::Duration;

use phalanx_engine::Game;
use phalanx_transport::LinkId;

use super::handshake::Challenged;
use super::{Handshake, Heard, Station};
use crate::Failure;
use crate::message::{ToClient, ToHost};
use crate::text::printable;

impl<G: Game> Station<G> {
    /// Takes a message that is part of a handshake, and passes on any other.
    pub(super) fn shake_hands(
        &mut self,
        now: Duration,
        link: LinkId,
        heard: Heard,
    ) -> Option<Heard> {
        let contact = &self.links.get(link)?.contact.clone();
        let failure = match (self.handshakes.remove(&link), heard) {
            (_, Heard::FromCallee(ToClient::Refused(why))) => Failure::Refused(printable(&why)),
            (None, heard) => return Some(heard),
            (Some(Handshake::Called { since, challenged }), heard) => {
                let heard = self.answer(link, &contact.binding, since, challenged, heard);
                return heard.inspect_err(|reason| self.links.refuse(now, link, reason)).ok()?;
            }
            (
                Some(Handshake::Calling { expected, plea, greeting: Some(greeting) }),
                Heard::FromCallee(ToClient::Challenge(challenge)),
            ) => {
                match greeting.prove(contact, &challenge, expected, &self.profile.identity, *plea) {
                    Ok((key, proof)) => {
                        self.links.send(link, &ToHost::Proof(Box::new(proof)));
                        return Some(Heard::Answered(key));
                    }
                    Err(failure) => failure,
                }
            }
            (Some(Handshake::Calling { .. }), _) => {
                Failure::HostLost("it spoke out of turn".into())
            }
        };
        self.close(now, link, &failure.to_string());
        Some(Heard::Failed(failure))
    }

    /// The side of the end that was called. An error is the reason to refuse the caller.
    fn answer(
        &mut self,
        link: LinkId,
        binding: &[u8; 32],
        since: Duration,
        challenged: Option<Challenged>,
        heard: Heard,
    ) -> Result<Option<Heard>, String> {
        match (challenged, heard) {
            (None, Heard::FromCaller(ToHost::Hello { protocol, introduction })) => {
                let (identity, password) =
                    (&self.profile.identity, self.profile.password.as_deref());
                let hello = (protocol, &introduction[..]);
                let (challenged, challenge) =
                    Challenged::new(binding, hello, &self.edition, identity, password)?;
                self.links.send(link, &ToClient::Challenge(challenge));
                self.handshakes
                    .insert(link, Handshake::Called { since, challenged: Some(challenged) });
                Ok(None)
            }
            (Some(challenged), Heard::FromCaller(ToHost::Proof(proof))) => {
                Ok(Some(Heard::Visitor(challenged.check(*proof)?)))
            }
            _ => Err("you spoke out of turn".into()),
        }
    }
}
