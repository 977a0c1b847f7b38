//! Times a transport through a [`Relay`] on loopback.
//!
//! ```text
//! measure quic rate=20000,loss=1,delay=25 blob 3000000   # bytes, beside a datagram every 25 ms
//! measure quic loss=20,delay=75,jitter=20 datagrams 60     # seconds, one each way every 10 ms
//! measure quic loss=20,delay=75,jitter=20 calls 30         # calls, one after another
//! ```

use std::error::Error;
use std::time::{Duration, Instant};

use phalanx_transport::{
    Address, Blob, Conditions, Input, Kind, LinkId, Output, Relay, Socket, Transport,
};

const CALL: LinkId = LinkId::Outgoing(0);
const TAKEN: LinkId = LinkId::Incoming(0);

type End = Box<dyn Transport + Send>;
type Fallible<T> = Result<T, Box<dyn Error>>;

/// A client that has just called a host.
struct Trial {
    host: End,
    client: End,
    called_at: Instant,
    _relay: Relay,
}

/// Datagrams that carry the time at which they left.
struct Stream {
    interval: Duration,
    bytes: usize,
}

/// What one end sent and heard.
#[derive(Default)]
struct Heard {
    sent: usize,
    delays: Vec<Duration>,
    longest_gap: Duration,
    blob_at: Option<Duration>,
}

fn main() -> Fallible<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [kind, conditions, what, amount] = &arguments[..] else {
        return Err("write: measure TRANSPORT CONDITIONS blob|datagrams|calls AMOUNT".into());
    };
    let (kind, conditions, amount) = (kind.parse()?, conditions.parse()?, amount.parse()?);
    match what.as_str() {
        "blob" => blob(Trial::start(kind, conditions)?, amount),
        "datagrams" => datagrams(Trial::start(kind, conditions)?, amount),
        "calls" => calls(kind, conditions, amount)?,
        _ => return Err("it measures a blob, datagrams or calls".into()),
    }
    Ok(())
}

fn blob(Trial { mut host, mut client, called_at, _relay }: Trial, bytes: u32) {
    await_link(&mut host, called_at);
    host.send(Output::Blob(TAKEN, Blob::new(move || vec![7; bytes as usize])));
    let stream = Stream { interval: Duration::from_millis(25), bytes: 60 };
    let heard = std::thread::scope(|scope| {
        let listener = scope
            .spawn(|| stream.run(&mut client, CALL, called_at, |heard| heard.blob_at.is_some()));
        stream.run(&mut host, TAKEN, called_at, |_| listener.is_finished());
        listener.join().expect("the client does not panic")
    });
    println!("blob {:.2?} after the call", heard.blob_at.unwrap_or_default());
    println!("  datagrams: delay {}; longest gap {:.0?}", spread(heard.delays), heard.longest_gap);
}

fn datagrams(Trial { mut host, mut client, called_at, _relay }: Trial, seconds: u32) {
    await_link(&mut host, called_at);
    let (stream, start) =
        (Stream { interval: Duration::from_millis(10), bytes: 100 }, Instant::now());
    let done = |_: &Heard| start.elapsed().as_secs() >= u64::from(seconds);
    let (up, down) = std::thread::scope(|scope| {
        let down = scope.spawn(|| stream.run(&mut client, CALL, start, done));
        (stream.run(&mut host, TAKEN, start, done), down.join().expect("the client does not panic"))
    });
    for (name, sent, heard) in [("up", down.sent, &up), ("down", up.sent, &down)] {
        let (count, delay) = (heard.delays.len(), spread(heard.delays.clone()));
        println!("{name}: {count} of {sent}; delay {delay}; longest gap {:.0?}", heard.longest_gap);
    }
}

fn calls(kind: Kind, conditions: Conditions, count: u32) -> Fallible<()> {
    let (mut near, mut far) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let mut trial = Trial::start(kind, conditions)?;
        std::thread::scope(|scope| {
            scope.spawn(|| near.push(await_link(&mut trial.client, trial.called_at)));
            far.push(await_link(&mut trial.host, trial.called_at));
        });
    }
    println!("caller connected: {}\nhost connected: {}", spread(near), spread(far));
    Ok(())
}

impl Trial {
    fn start(kind: Kind, conditions: Conditions) -> Fallible<Self> {
        let socket = Socket::listen("127.0.0.1:0")?;
        let (target, seed) = (socket.local_addr(), socket.local_addr().port().into());
        let relay = Relay::start((target.ip(), 0).into(), target, conditions, seed)?;
        let addresses = vec![Address::Udp(relay.local_addr())];
        let (host, mut client) = (socket.start(kind)?, Socket::toward(&addresses)?.start(kind)?);
        client.send(Output::Call(CALL, addresses));
        Ok(Self { host, client, called_at: Instant::now(), _relay: relay })
    }
}

impl Stream {
    fn run(
        &self,
        end: &mut End,
        link: LinkId,
        epoch: Instant,
        done: impl Fn(&Heard) -> bool,
    ) -> Heard {
        let (mut heard, mut send_at, mut heard_at) = (Heard::default(), epoch.elapsed(), None);
        while !done(&heard) {
            if epoch.elapsed() >= send_at {
                let mut datagram = (epoch.elapsed().as_micros() as u64).to_le_bytes().to_vec();
                datagram.resize(self.bytes, 0);
                end.send(Output::Datagram(link, datagram));
                (heard.sent, send_at) = (heard.sent + 1, send_at + self.interval);
            }
            let (input, now) =
                (end.receive(send_at.saturating_sub(epoch.elapsed())), epoch.elapsed());
            match input {
                Some(Input::Datagram(_, datagram)) if let Some(&stamp) = datagram.first_chunk() => {
                    heard.delays.push(now - Duration::from_micros(u64::from_le_bytes(stamp)));
                    let gap = now - heard_at.replace(now).unwrap_or(now);
                    heard.longest_gap = heard.longest_gap.max(gap);
                }
                Some(Input::Blob(..)) => heard.blob_at = Some(now),
                Some(Input::Closed(_, reason)) => panic!("the link closed: {reason}"),
                _ => {}
            }
        }
        heard
    }
}

/// How long after the call this end has its link.
fn await_link(end: &mut End, called_at: Instant) -> Duration {
    let input = end.receive(Duration::from_secs(60));
    assert!(matches!(input, Some(Input::Connected(..))), "no link opened: {input:?}");
    called_at.elapsed()
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| {
        times.get(times.len().saturating_sub(1) * percent / 100).copied().unwrap_or_default()
    };
    format!("p50 {:.1?}, p99 {:.1?}, worst {:.1?}", at(50), at(99), at(100))
}
