//! The side of a repair that has the good state.

use std::collections::BTreeMap;

use super::parts::{Part, Shape};
use super::patch::{self, Need};
use super::sketch::{
    Answers, Bucket, FAN_OUT, Question, Questions, ShortHash, Sketch, WIDE_SPLIT_BITS,
};
use crate::State;
use crate::state::{DecodeError, Decoded, Schema};

/// A part smaller than this is sent without comparing hashes first.
const SMALL_BYTES: usize = 1024;
/// A bucket with at most this many rows is also sent without further comparison.
const FEW_ROWS: usize = 24;
/// A bucket with more than `FEW_ENTRIES` entries is split by `NARROW_SPLIT_BITS` bits before its
/// entries are listed.
const FEW_ENTRIES: usize = 16;
const NARROW_SPLIT_BITS: u8 = 3;
/// After this many bytes of questions and answers, the search stops descending into entries and
/// tables. A state that differs everywhere then costs little more than sending the entries that
/// differ.
const SEARCH_BUDGET: usize = 8 << 10;
/// After this many bytes, the search also stops splitting buckets of entries.
const HARD_BUDGET: usize = 96 << 10;

/// Finds which parts of a correct state differ on another machine, using only hashes.
pub struct Differ {
    schema: Schema,
    bytes: Vec<u8>,
    search: Search,
}

#[derive(Default)]
struct Search {
    salt: u64,
    /// To be answered in the next round.
    open: Vec<Question>,
    needs: BTreeMap<Vec<u32>, Need>,
    spent: usize,
}

impl Differ {
    /// Creates a differ for the correct state. Use a different `salt` for each attempt.
    pub fn new<T: State>(good: &T, salt: u64) -> Self {
        let (schema, bytes) = (T::schema(), good.to_bytes());
        let mut search = Search { salt, ..Search::default() };
        search.look_into(&Part::of(&bytes, &schema), Vec::new());
        Self { schema, bytes, search }
    }

    /// Creates a differ that asks no questions, and whose patch is the whole state.
    pub fn whole_state<T: State>(good: &T) -> Self {
        let search = Search { needs: [(Vec::new(), Need::Whole)].into(), ..Search::default() };
        Self { schema: T::schema(), bytes: good.to_bytes(), search }
    }

    /// What to ask next, or `None` once the [`patch`](Self::patch) is known.
    pub fn questions(&self) -> Option<Questions> {
        let Search { salt, open, .. } = &self.search;
        (!open.is_empty()).then(|| Questions { salt: *salt, questions: open.clone() })
    }

    /// Takes the answers to the last questions.
    pub fn receive_answers(&mut self, answers: &Answers) -> Decoded<()> {
        if answers.0.len() != self.search.open.len() {
            return Err(DecodeError::new(
                "the number of answers differs from the number of questions",
            ));
        }
        let root = Part::of(&self.bytes, &self.schema);
        for (question, theirs) in std::mem::take(&mut self.search.open).into_iter().zip(&answers.0)
        {
            self.search.compare(&root, &question, theirs);
        }
        Ok(())
    }

    /// The parts that the other side lacks, compressed.
    pub fn patch(&self) -> Vec<u8> {
        patch::make(&Part::of(&self.bytes, &self.schema), &self.search.needs)
    }
}

impl Search {
    /// Asks about a part that may differ, or else sends it.
    fn look_into(&mut self, part: &Part<'_>, path: Vec<u32>) {
        if !is_worth_asking(part) {
            self.needs.insert(path, Need::Whole);
            return;
        }
        // A record's large fields are asked about along with it, which saves a round trip each.
        if let Shape::Record(fields) = &part.shape {
            for (field, id) in fields.iter().zip(0..).filter(|(field, _)| is_worth_asking(field)) {
                self.look_into(field, child(&path, id));
            }
        }
        self.ask(part, path, Bucket::default());
    }

    fn ask(&mut self, part: &Part<'_>, path: Vec<u32>, bucket: Bucket) {
        let (split, answer_bytes) = match &part.shape {
            Shape::Record(fields) => (0, 4 * fields.len()),
            Shape::Entries(entries) => {
                // The whole collection is queried only once, so it can afford a wide split. A
                // smaller bucket may be one of many that differ.
                let (split, few) = if bucket == Bucket::default() {
                    (WIDE_SPLIT_BITS, FAN_OUT)
                } else {
                    (NARROW_SPLIT_BITS, FEW_ENTRIES)
                };
                match entries.iter().filter(|entry| bucket.contains(entry.id)).count() {
                    count if count <= few || !bucket.can_split(split) => (0, 9 * count),
                    _ => (split, 4 << split),
                }
            }
            Shape::Table(_) | Shape::Leaf => (WIDE_SPLIT_BITS, 4 * FAN_OUT),
        };
        self.spent += answer_bytes + 2 * path.len() + 8;
        self.open.push(Question { path, bucket, split });
    }

    fn compare(&mut self, root: &Part<'_>, question: &Question, theirs: &Sketch) {
        let Question { path, bucket, .. } = question;
        let part = root.find(path).expect("questions are about this state");
        match (question.sketch(root, self.salt), theirs) {
            (Sketch::Split(ours), Sketch::Split(theirs)) if ours.len() == theirs.len() => {
                let differing: Vec<usize> =
                    (0..ours.len()).filter(|&n| ours[n] != theirs[n]).collect();
                self.follow_split(part, question, &differing);
            }
            (Sketch::Listed(ours), Sketch::Listed(theirs)) => {
                self.follow_list(part, path, &ours, theirs)
            }
            _ if *bucket == Bucket::default() => drop(self.needs.insert(path.clone(), Need::Whole)),
            _ => self.need(path, *bucket),
        }
    }

    fn follow_split(
        &mut self,
        part: &Part<'_>,
        Question { path, bucket, split }: &Question,
        differing: &[usize],
    ) {
        match &part.shape {
            Shape::Record(fields) => {
                let unasked = differing.iter().filter(|&&field| !is_worth_asking(&fields[field]));
                self.needs.extend(unasked.map(|&field| (child(path, field as u32), Need::Whole)));
            }
            Shape::Table(_) if differing.len() == FAN_OUT && *bucket == Bucket::default() => {
                self.needs.insert(path.clone(), Need::Whole);
            }
            Shape::Table(rows) => {
                let is_large = rows.count >> (bucket.bits + split).min(31) > FEW_ROWS;
                // Splitting many buckets would spend the budget on a table that is mostly wrong.
                let affordable = self.spent + differing.len() * 4 * FAN_OUT <= SEARCH_BUDGET;
                for smaller in differing.iter().map(|&index| bucket.child(*split, index)) {
                    if is_large && affordable && smaller.can_split(WIDE_SPLIT_BITS) {
                        self.ask(part, path.clone(), smaller);
                    } else {
                        self.need(path, smaller);
                    }
                }
            }
            Shape::Entries(_) | Shape::Leaf => {
                for smaller in differing.iter().map(|&index| bucket.child(*split, index)) {
                    if self.spent < HARD_BUDGET {
                        self.ask(part, path.clone(), smaller);
                    } else {
                        self.need(path, smaller);
                    }
                }
            }
        }
    }

    fn follow_list(
        &mut self,
        part: &Part<'_>,
        path: &[u32],
        ours: &[(u32, ShortHash)],
        theirs: &[(u32, ShortHash)],
    ) {
        let mut theirs: BTreeMap<u32, ShortHash> = theirs.iter().copied().collect();
        for &(id, hash) in ours {
            match (theirs.remove(&id), part.find(&[id])) {
                (Some(same), _) if same == hash => {}
                (Some(_), Some(entry)) if self.spent < SEARCH_BUDGET => {
                    self.look_into(entry, child(path, id))
                }
                _ => self.need(path, Bucket::of_only(id)),
            }
        }
        theirs.into_keys().for_each(|surplus| self.need(path, Bucket::of_only(surplus)));
    }

    fn need(&mut self, path: &[u32], bucket: Bucket) {
        if let Need::Buckets(buckets) =
            self.needs.entry(path.to_vec()).or_insert(Need::Buckets(Vec::new()))
        {
            buckets.push(bucket);
        }
    }
}

fn is_worth_asking(part: &Part<'_>) -> bool {
    part.bytes.len() >= SMALL_BYTES
        && match &part.shape {
            Shape::Leaf => false,
            // Rows without keys, such as shots, cannot be matched. Nor can rows out of order.
            Shape::Table(rows) => rows.is_in_key_order(),
            Shape::Record(_) | Shape::Entries(_) => true,
        }
}

fn child(path: &[u32], id: u32) -> Vec<u32> {
    [path, &[id]].concat()
}
