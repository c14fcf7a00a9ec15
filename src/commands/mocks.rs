//! `route`, `routes` and `unroute`.

use super::{Output, Reach, Simple, listing};
use crate::api::{AddRoute, ListRoutes, MockedRoute, RemoveRoutes, RoutesReply};
use crate::text::quote::inert;

impl Simple for AddRoute {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(routes(&reply))
    }
}

impl Simple for ListRoutes {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(routes(&reply))
    }
}

impl Simple for RemoveRoutes {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(routes(&reply))
    }
}

pub fn routes(reply: &RoutesReply) -> String {
    listing(&reply.routes, "No routes.", |route| {
        let MockedRoute { url, method, status, delay_ms, abort, hits, withheld, why_withheld } = route;
        let answer = status.map_or_else(|| if *abort { "abort" } else { "the server" }.to_owned(), |it| it.to_string());
        let mut line = format!("{} {url} -> {answer}", method.as_deref().unwrap_or("*"));
        line.extend(delay_ms.map(|ms| format!(" after {ms} ms")));
        line += &format!(", hits: {hits}");
        line.extend(why_withheld.as_ref().map(|why| format!(", withheld: {withheld} ({why})")));
        inert(&line).into()
    })
}
