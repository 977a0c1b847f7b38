//! States and patches as blobs, which travel beside the messages and may overtake them.

use phalanx_transport::LinkId;

/// The size of what [`add_round_header`] puts first.
pub(super) const BLOB_HEAD_BYTES: usize = 8;

/// Puts a round and its complement before the bytes. The bytes themselves are checked by the
/// checksum of the state that they give.
pub(crate) fn add_round_header(round: u32, bytes: &[u8]) -> Vec<u8> {
    [&round.to_le_bytes(), &(!round).to_le_bytes(), bytes].concat()
}

pub(crate) fn split_round_header(blob: &[u8]) -> Option<(u32, &[u8])> {
    let (round, rest) = blob.split_first_chunk()?;
    let (check, bytes) = rest.split_first_chunk()?;
    let round = u32::from_le_bytes(*round);
    (u32::from_le_bytes(*check) == !round).then_some((round, bytes))
}

/// Holds the newest blob until the client is ready for it.
#[derive(Default)]
pub(super) struct BlobInbox(Option<(LinkId, Vec<u8>)>);

impl BlobInbox {
    /// A patch that was given up may arrive after the one that replaces it, and is then dropped. A
    /// damaged blob is kept, so that the client refuses it and does not wait for it.
    pub(super) fn put(&mut self, link: LinkId, blob: Vec<u8>) {
        let round = |blob: &[u8]| split_round_header(blob).map(|(round, _)| round);
        let held =
            self.0.as_ref().filter(|(from, _)| *from == link).and_then(|(_, held)| round(held));
        if held.zip(round(&blob)).is_none_or(|(held, new)| held <= new) {
            self.0 = Some((link, blob));
        }
    }

    /// The bytes of this round if they have come on this link, or an error if a damaged blob has.
    pub(super) fn take(
        &mut self,
        link: Option<LinkId>,
        round: u32,
    ) -> Option<Result<Vec<u8>, String>> {
        // A blob of a later round has overtaken its message, and stays.
        let is_due = |blob: &[u8]| split_round_header(blob).is_none_or(|(of, _)| of <= round);
        let (_, mut blob) = self.0.take_if(|(from, blob)| Some(*from) == link && is_due(blob))?;
        match split_round_header(&blob) {
            Some((of, _)) => (of == round).then(|| {
                blob.drain(..BLOB_HEAD_BYTES);
                Ok(blob)
            }),
            None => Some(Err("the blob is damaged".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blob_waits_for_its_round_and_its_link_and_an_older_one_does_not_replace_it() {
        let (mut inbox, link) = (BlobInbox::default(), LinkId::Outgoing(1));
        inbox.put(link, add_round_header(5, b"new"));
        inbox.put(link, add_round_header(4, b"old"));
        assert_eq!([inbox.take(Some(link), 4), inbox.take(None, 5)], [None, None]);
        assert_eq!(inbox.take(Some(link), 5), Some(Ok(b"new".to_vec())));
        inbox.put(link, vec![1, 2, 3]);
        assert!(inbox.take(Some(link), 6).unwrap().is_err());
    }
}
