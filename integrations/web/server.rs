//! Serves the pages to one person, on loopback.
//!
//! Other users of the machine can reach the port, and so can any web page in the person's browser.
//! The token keeps both out. It is in the path, since a cookie would go to every other port too.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use subtle::ConstantTimeEq;

use super::address::Address;
use super::visit::{Medium, Visit};
use super::{Viewer, frame, pages};

/// Another name that leads here has been made to by somebody else's name server.
const OWN_HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];
const TOKEN_BYTES: usize = 18;
/// A browser asks for no more at once.
const MOST_THREADS: usize = 6;
/// Reading a conversation from its bank recurses, and is made for as much stack as a main thread has.
const STACK_BYTES: usize = 8 << 20;
const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub(crate) struct Server {
    listener: TcpListener,
    port: u16,
    site: Site,
}

struct Site {
    viewer: Viewer,
    token: String,
    /// It leads to the token, once.
    ticket: String,
    is_ticket_used: AtomicBool,
}

fn random_token() -> io::Result<String> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

impl Server {
    /// With the `port` 0, it takes any that is free.
    pub(crate) fn listen(viewer: Viewer, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (token, ticket) = (random_token()?, random_token()?);
        let site = Site { viewer, token, ticket, is_ticket_used: AtomicBool::new(false) };
        Ok(Self { port: listener.local_addr()?.port(), listener, site })
    }

    pub(crate) fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.site.token)
    }

    /// An address that leads to the first page only once. Every user can see the arguments with which
    /// a browser was started, so those must not hold the token.
    pub(crate) fn address_for_browser(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, self.site.ticket)
    }

    /// Answers requests until the process is ended.
    pub(crate) fn run(self) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(MOST_THREADS)
            .thread_stack_size(STACK_BYTES)
            .build()?;
        let router = Router::new().fallback(answer).with_state(Arc::new(self.site));
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        })
    }
}

async fn answer(State(site): State<Arc<Site>>, request: Request) -> Response {
    let mut response = match site.admit(&request) {
        Ok(address) => {
            let rendered = tokio::task::spawn_blocking(move || site.page(&address)).await;
            let failure = (
                StatusCode::INTERNAL_SERVER_ERROR,
                "This page has failed; the terminal says why.\n",
            );
            rendered.unwrap_or_else(|_| failure.into_response())
        }
        Err(refusal) => *refusal,
    };
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    let policy = HeaderValue::from_str(&frame::SERVER_POLICY).expect("the policy is ASCII");
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    response
}

impl Site {
    /// Gives the address that is asked for, or else the whole response.
    fn admit(&self, request: &Request) -> Result<Address, Box<Response>> {
        let refuse = |status, why: &'static str| Err(Box::new((status, why).into_response()));
        let host = request
            .headers()
            .get(header::HOST)
            .and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let is_own = |host: &Authority| OWN_HOSTS.contains(&host.host());
        if !host.as_ref().is_some_and(is_own) || !request.uri().authority().is_none_or(is_own) {
            return refuse(
                StatusCode::FORBIDDEN,
                "The viewer answers only to 127.0.0.1 and localhost.\n",
            );
        }
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            let allowed = [(header::ALLOW, "GET, HEAD")];
            let refusal = (StatusCode::METHOD_NOT_ALLOWED, allowed, "The viewer only reads.\n");
            return Err(Box::new(refusal.into_response()));
        }

        let path = request.uri().path().strip_prefix('/').unwrap_or_default();
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let is = |secret: &str| bool::from(secret.as_bytes().ct_eq(first.as_bytes()));
        if is(&self.token) {
            return Ok(Address::parse(rest, request.uri().query().unwrap_or_default()));
        }
        if is(&self.ticket) && !self.is_ticket_used.swap(true, Ordering::Relaxed) {
            return Err(Box::new(Redirect::to(&format!("/{}/", self.token)).into_response()));
        }
        refuse(
            StatusCode::FORBIDDEN,
            "Open the address that `living-memory view` has printed. Each run has a new one.\n",
        )
    }

    fn page(&self, address: &Address) -> Response {
        let root = format!("/{}", self.token);
        let medium = Medium::Server(&root);
        let mut notices = Vec::new();
        let rendered = Visit::begin(&self.viewer, medium).and_then(|visit| {
            let page = pages::at(&visit, address);
            notices = visit.take_notices();
            page
        });
        let (status, page) = match rendered {
            Ok(Some(page)) => (StatusCode::OK, page),
            Ok(None) => (StatusCode::NOT_FOUND, pages::not_found(medium)),
            Err(error) => (
                StatusCode::INTERNAL_SERVER_ERROR,
                pages::failure(medium, &(self.viewer.word_error)(&error)),
            ),
        };
        (status, Html(frame::served(medium, address, &page, &notices).into_string()))
            .into_response()
    }
}
