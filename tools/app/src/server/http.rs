//! A minimal HTTP server for metrics scrapers, which answers one `GET` on each connection.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::{Error, terminal};

/// How many clients are served at once. They have their own threads, so none can delay the match.
const THREADS: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(2);
const MAX_REQUEST_BYTES: usize = 8192;
const MAX_HEADERS: usize = 64;

pub(super) struct Page {
    /// Such as `200 OK`.
    pub(super) status: &'static str,
    pub(super) content_type: &'static str,
    pub(super) text: String,
}

impl Page {
    pub(super) fn new(status: &'static str, text: impl Into<String>) -> Self {
        Self { status, content_type: "text/plain; charset=utf-8", text: text.into() }
    }
}

/// Parses the address of `--metrics`. It is on loopback unless the user writes out an IP address.
pub(super) fn address(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let local = port.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    local.or(text.parse()).map_err(|_| "write PORT for loopback, or IP:PORT".into())
}

pub(super) fn listen(address: SocketAddr) -> Result<TcpListener, Error> {
    let refuse =
        |error| Error::of_io(format!("cannot serve --metrics at {address}: {error}"), &error);
    let listener = TcpListener::bind(address).map_err(refuse)?;
    let address = listener.local_addr().map_err(refuse)?;
    terminal::note(format_args!("serving /metrics and /health at http://{address}"));
    Ok(listener)
}

/// Answers with the page for each path, on threads that end with the process.
pub(super) fn serve(listener: TcpListener, page: impl Fn(&str) -> Page + Send + Sync + 'static) {
    let shared = Arc::new((listener, page));
    for shared in std::iter::repeat_n(shared, THREADS) {
        std::thread::spawn(move || {
            for stream in shared.0.incoming() {
                match stream {
                    // An error here affects only this client, which is slow or has disconnected.
                    Ok(stream) => drop(answer(stream, &shared.1)),
                    Err(_) => std::thread::sleep(TIMEOUT / 20),
                }
            }
        });
    }
}

fn answer(mut stream: TcpStream, page: impl Fn(&str) -> Page) -> io::Result<()> {
    let request = read_request(&mut stream)?;
    let request = request.as_ref().map(|(method, path)| (method.as_str(), path));
    let Page { status, content_type, text } = match request {
        Some(("GET" | "HEAD", path)) => page(path.split('?').next().unwrap_or(path)),
        Some(_) => Page::new("405 Method Not Allowed", "only GET is served\n"),
        None => Page::new("400 Bad Request", "the request is not valid HTTP, or is over 8 KiB\n"),
    };
    let body = if request.is_some_and(|(method, _)| method == "HEAD") { "" } else { &text };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n\
         X-Content-Type-Options: nosniff\r\nAllow: GET, HEAD\r\nContent-Length: {}\r\n\
         Connection: close\r\n\r\n{body}",
        text.len()
    );
    stream.set_write_timeout(Some(TIMEOUT))?;
    stream.write_all(response.as_bytes())
}

/// Reads a request, and returns its method and its path, or `None` if it is malformed.
fn read_request(stream: &mut TcpStream) -> io::Result<Option<(String, String)>> {
    let (deadline, mut bytes, mut filled) = (Instant::now() + TIMEOUT, [0; MAX_REQUEST_BYTES], 0);
    while filled < bytes.len() {
        // Once the deadline has passed the timeout is zero, and setting that is an error.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut bytes[filled..])? {
            0 => break,
            count => filled += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..filled]) {
            Ok(httparse::Status::Partial) => {}
            Ok(_) => {
                return Ok(request.method.zip(request.path).map(|(m, p)| (m.into(), p.into())));
            }
            Err(_) => break,
        }
    }
    Ok(None)
}
