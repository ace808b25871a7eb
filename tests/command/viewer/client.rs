//! A running viewer, and just enough of a browser to ask it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};

use crate::scratch::Scratch;

pub struct Viewer {
    server: Child,
    /// Such as `127.0.0.1:8765`.
    pub host: String,
    /// A slash and the token.
    pub root: String,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Viewer {
    pub fn of(scratch: &Scratch) -> Self {
        Self::start(scratch.command(&["view", "--port=0", "--no-open"]))
    }

    pub fn start(mut command: Command) -> Self {
        let mut server = command.spawn().unwrap();
        let mut address = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let root = format!("/{}", token.strip_suffix("/\n").unwrap());
        Self { server, host: host.into(), root }
    }

    pub fn ask(&self, method: &str, target: &str, host: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request =
            format!("{method} {target} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    /// The response, with only the page's own part as its body.
    pub fn get(&self, address: &str) -> Response {
        let response = self.ask("GET", &format!("{}{address}", self.root), &self.host);
        let (_, main) = response.body.split_once("<main").unwrap();
        Response { body: main.rsplit_once("</main>").unwrap().0.into(), ..response }
    }

    #[track_caller]
    pub fn page(&self, address: &str) -> String {
        let Response { status, body, .. } = self.get(address);
        assert_eq!(status, 200, "{address}: {body}");
        body
    }

    /// The address of each link on `page` that leads to the viewer, with its anchor.
    pub fn links(&self, page: &str) -> Vec<String> {
        let opening = format!("href=\"{}", self.root);
        let addresses = page.split(&opening).skip(1).map(|rest| rest.split('"').next().unwrap());
        addresses.map(|address| address.replace("&amp;", "&")).collect()
    }

    /// Every section, the `further` pages, and all that their links lead to. Each must be there.
    pub fn all_pages(&self, further: &[&str]) -> BTreeMap<String, String> {
        let sections =
            ["/", "/conversations", "/search", "/files", "/facts", "/notebook", "/context"];
        let mut waiting = Vec::from_iter(sections.iter().chain(further).map(|it| it.to_string()));
        let mut pages = BTreeMap::new();
        while let Some(link) = waiting.pop() {
            pages.entry(link.split('#').next().unwrap().to_owned()).or_insert_with_key(|address| {
                let page = self.page(address);
                waiting.extend(self.links(&page));
                page
            });
        }
        pages
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}
