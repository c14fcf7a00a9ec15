//! The table of routes.

use schemars::JsonSchema;

use super::fields::{self, Fields};
use super::spec::Door::{Mcp, Node, Port};
use super::spec::OperationClass::*;
use super::spec::timeouts::*;
use super::stored_schemas::{Derivation, unless_stored};
use super::{Call, Method, Request, Result, Scope, Spec};

/// Hands the table to the macro `$then`. Each row has the request's type, its method and path, and its `Spec`.
///
/// The order is that of the MCP tool's actions and of the OpenAPI document.
macro_rules! with_routes {
    ($then:ident) => {
        $then! {
            ops {
                // Its timeout is that of each line.
                RunFlow: Post "/run" => Spec::new(Reading, &[Port, Node, Mcp("run")]).timeout(WAITING).observes(),
                GetHistory: Get "/history" => Spec::new(Enquiry, &[Port, Node, Mcp("history")]),

                Navigate: Post "/navigate" => Spec::new(Acting, &[Port, Node, Mcp("navigate")])
                    .timeout(NAVIGATION).observes().logs(&["url"]).shows_failures(),
                OpenTab: Post "/tabs/open" => Spec::new(Reading, &[Port, Node, Mcp("open")])
                    .timeout(NAVIGATION).observes().logs(&["url"]).shows_failures(),
                Back: Post "/back" => Spec::new(Acting, &[Port, Node, Mcp("back")])
                    .timeout(NAVIGATION).observes().shows_failures(),
                Forward: Post "/forward" => Spec::new(Acting, &[Port, Node, Mcp("forward")])
                    .timeout(NAVIGATION).observes().shows_failures(),
                Reload: Post "/reload" => Spec::new(Acting, &[Port, Node, Mcp("reload")])
                    .timeout(NAVIGATION).observes().shows_failures(),
                ListTabs: Get "/tabs" => Spec::new(Enquiry, &[Port, Node, Mcp("tabs")]),
                FocusTab: Post "/tabs/focus" => Spec::new(Reading, &[Port, Node, Mcp("focus")]).shows_failures(),
                CloseTab: Delete "/tabs/:targetId" => Spec::new(Acting, &[Port, Node]).shows_failures(),
                TabAction: Post "/tabs/action" => Spec::new(Setting, &[Port, Node]),

                Snapshot: Get "/snapshot" => Spec::new(Reading, &[Port, Node, Mcp("find"), Mcp("snapshot")])
                    .timeout(READING).logs(&["ref", "selector"]).shows_failures(),
                Look: Get "/look" => Spec::new(Reading, &[Port, Node, Mcp("look")])
                    .timeout(READING).logs(&["ref"]).shows_failures(),
                ReadText: Get "/text" => Spec::new(Reading, &[Port, Node, Mcp("text")])
                    .timeout(READING).logs(&["ref", "selector"]),
                GetElement: Get "/get" => Spec::new(Reading, &[Port, Node, Mcp("get")]).timeout(READING).logs(&["ref"]),
                ReadTable: Get "/table" => Spec::new(Reading, &[Port, Node, Mcp("table")]).timeout(WAITING).logs(&["ref"]),
                CollectTable: Post "/table" => Spec::new(Acting, &[Port, Node, Mcp("table")])
                    .timeout(COLLECTING).logs(&["ref", "next"]),
                Screenshot: Post "/screenshot" => Spec::new(Reading, &[Port, Node, Mcp("screenshot")])
                    .timeout(WAITING).logs(&["ref", "element"]).shows_failures(),
                Highlight: Post "/highlight" => Spec::new(Acting, &[Port, Node]).timeout(INPUT).logs(&["ref"]),

                // Each kind of action has a row of its own in `api::actions`, and both rows must offer a door.
                Act: Post "/act" => Spec::new(Acting, &[Port, Node, Mcp("act")]).timeout(WAITING).observes(),
                AnswerDialog: Post "/hooks/dialog" => Spec::new(Acting, &[Port, Node, Mcp("dialog")])
                    .timeout(LONG).observes(),
                ListDialogs: Get "/dialogs" => Spec::new(Reading, &[Port, Node]),

                Upload: Post "/hooks/file-chooser" => Spec::new(Acting, &[Port, Node, Mcp("upload")])
                    .timeout(LONG).observes().logs(&["ref", "inputRef", "element"]),
                Download: Post "/download" => Spec::new(Acting, &[Port, Node, Mcp("download")])
                    .timeout(LONG).logs(&["ref"]),
                WaitForDownload: Post "/wait/download" => Spec::new(Reading, &[Port, Node, Mcp("waitfordownload")])
                    .timeout(LONG),
                Pdf: Post "/pdf" => Spec::new(Reading, &[Port, Node, Mcp("pdf")]).timeout(PRINTING),

                Console: Get "/console" => Spec::new(Reading, &[Port, Node, Mcp("console")]),
                Errors: Get "/errors" => Spec::new(Reading, &[Port, Node, Mcp("errors")]),
                Requests: Get "/requests" => Spec::new(Reading, &[Port, Node, Mcp("requests")]),
                ReadRequest: Get "/request" => Spec::new(Reading, &[Port, Node, Mcp("request")]).logs(&["id"]),
                ResponseBody: Post "/response/body" => Spec::new(Reading, &[Port, Node])
                    .timeout(WAITING).logs(&["url"]).unmasked(),
                AddRoute: Post "/routes" => Spec::new(Setting, &[Port, Node, Mcp("route")]),
                ListRoutes: Get "/routes" => Spec::new(Enquiry, &[Port, Node, Mcp("routes")]),
                RemoveRoutes: Delete "/routes" => Spec::new(Setting, &[Port, Node, Mcp("unroute")]),
                ReadClipboard: Get "/clipboard" => Spec::new(Reading, &[Port, Node, Mcp("clipboard")]).timeout(READING),
                ListPageTools: Get "/webmcp/tools" => Spec::new(Reading, &[Port, Node, Mcp("tools")]).timeout(READING),
                CallPageTool: Post "/webmcp/call" => Spec::new(Acting, &[Port, Node, Mcp("call")])
                    .timeout(WAITING).observes(),

                SetDevice: Post "/set/device" => Spec::new(Setting, &[Port, Node, Mcp("emulate")]),
                SetMedia: Post "/set/media" => Spec::new(Setting, &[Port, Node, Mcp("emulate")]),
                SetTimezone: Post "/set/timezone" => Spec::new(Setting, &[Port, Node, Mcp("emulate")]),
                SetLocale: Post "/set/locale" => Spec::new(Setting, &[Port, Node, Mcp("emulate")]),
                SetOffline: Post "/set/offline" => Spec::new(Setting, &[Port, Node]),
                SetGeolocation: Post "/set/geolocation" => Spec::new(Setting, &[Port, Node]),
                SetHeaders: Post "/set/headers" => Spec::new(Setting, &[Port, Node]),
                SetCredentials: Post "/set/credentials" => Spec::new(Setting, &[Port, Node]),
                GrantPermissions: Post "/permissions/grant" => Spec::new(Setting, &[Port, Node]),

                ListSecrets: Get "/secrets" => Spec::new(Enquiry, &[Port, Node, Mcp("secrets")]).unmasked(),
                ListCookies: Get "/cookies" => Spec::new(Reading, &[Port, Node]).unmasked(),
                SetCookie: Post "/cookies/set" => Spec::new(Setting, &[Port, Node]).unmasked(),
                SetCookies: Post "/cookies/set-many" => Spec::new(Setting, &[Port, Node]).unmasked(),
                ClearCookies: Post "/cookies/clear" => Spec::new(Setting, &[Port, Node]).unmasked(),
                ReadStorage: Get "/storage/:kind" => Spec::new(Reading, &[Port, Node]).logs(&["kind"]).unmasked(),
                WriteStorage: Post "/storage/:kind/set" => Spec::new(Acting, &[Port, Node]).logs(&["kind"]).unmasked(),
                ClearStorage: Post "/storage/:kind/clear" => Spec::new(Acting, &[Port, Node]).logs(&["kind"]).unmasked(),
                SaveState: Post "/state/save" => Spec::new(Reading, &[]).timeout(COLLECTING).unmasked(),
                LoadState: Post "/state/load" => Spec::new(Setting, &[]).timeout(COLLECTING),

                StartHar: Post "/har/start" => Spec::new(Management, &[Port, Node]),
                StopHar: Post "/har/stop" => Spec::new(Management, &[Port, Node]),
                StartTrace: Post "/trace/start" => Spec::new(Tracing, &[Port, Node]),
                StopTrace: Post "/trace/stop" => Spec::new(Tracing, &[Port, Node]),
                StartVideo: Post "/video/start" => Spec::new(Reading, &[Port, Node]).timeout(WAITING),
                StopVideo: Post "/video/stop" => Spec::new(Reading, &[Port, Node]).timeout(LONG),
                ListAnnotations: Get "/annotations" => Spec::new(Enquiry, &[Port, Node, Mcp("annotations")]),
                Ask: Post "/ask" => Spec::new(Reading, &[Port, Node, Mcp("ask")]).timeout(ASKING).shows_failures(),
                Screencast: Post "/screencast" => Spec::new(Enquiry, &[Port]),
                OpenRelay: Post "/cdp-url" => Spec::new(Setting, &[Port]).unmasked()
                    .outside_bounds("use the CDP relay or run a Playwright script"),
                CloseRelay: Delete "/cdp-url" => Spec::new(Management, &[Port]).unmasked(),

                Status: Get "/" => Spec::new(Diagnosis, &[Port, Node, Mcp("status")]),
                Start: Post "/start" => Spec::new(Management, &[Port, Node, Mcp("start")]).shows_failures(),
                Stop: Post "/stop" => Spec::new(Management, &[Port, Node, Mcp("stop")]),
                Doctor: Get "/doctor" => Spec::new(Diagnosis, &[Port, Node, Mcp("doctor")]),
                ExtensionStatus: Get "/extension" => Spec::new(Enquiry, &[Port, Node]).unmasked(),
                ListSessions: Get "/sessions" => Spec::new(Sessions, &[Port, Node]),
                EndSession: Delete "/sessions/:name" => Spec::new(Sessions, &[Port, Node]).outside_bounds("end sessions"),
                WaitForApproval: Post "/wait/approval" => Spec::new(Reading, &[Port, Mcp("waitforapproval")])
                    .timeout(APPROVAL).observes(),
                // Only the user answers, so only the local socket takes these.
                ListApprovals: Get "/approvals" => Spec::new(Sessions, &[]).outside_bounds("read held writes"),
                AnswerApproval: Post "/approvals/:id" => Spec::new(Sessions, &[]).outside_bounds("answer held writes"),
                ListProfiles: Get "/profiles" => Spec::new(Enquiry, &[Port, Node, Mcp("profiles")]).unmasked(),
                CreateProfile: Post "/profiles/create" => Spec::new(Management, &[Port]).unmasked()
                    .outside_bounds("create a profile"),
                DeleteProfile: Delete "/profiles/:name" => Spec::new(Management, &[Port]).unmasked()
                    .outside_bounds("delete a profile"),
                ResetProfile: Post "/reset-profile" => Spec::new(Management, &[Port]).outside_bounds("reset a profile"),

                ImportProfile: Post "/profiles/import" => Spec::new(Management, &[Port, Mcp("importprofile")]),
                SystemProfiles: Get "/system-profiles" => Spec::new(Management, &[Port, Node]),
                ImportStatus: Get "/system-profile-import/status" => Spec::new(Management, &[Port, Node]),
                DismissImport: Post "/system-profile-import/dismiss" => Spec::new(Management, &[Port, Node]),
            }
            // The server answers these itself, as only it knows the nodes.
            server {
                ListNodes: Get "/nodes" => Spec::new(Enquiry, &[Port]),
            }
        }
    };
}
pub(crate) use with_routes;

macro_rules! define_routes {
    ($($_section:ident { $($request:ident: $method:ident $path:literal => $spec:expr,)+ })+) => {
        /// Names a route. Each variant is called as its request's type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($($request,)+)+
        }

        pub(crate) static ROUTES: &[Route] = &[$($(Route {
            operation: Operation::$request,
            method: Method::$method,
            path: $path,
            spec: $spec,
            rewrite: rewrite::<super::$request>,
            request_schema: unless_stored(<super::$request as JsonSchema>::json_schema),
            reply_schema: unless_stored(<<super::$request as Request>::Reply as JsonSchema>::json_schema),
        },)+)+];

        $($(impl Routed for super::$request {
            const OPERATION: Operation = Operation::$request;
        })+)+
    };
}
with_routes!(define_routes);

/// A type that has a row in the table.
pub trait Routed {
    const OPERATION: Operation;
}

#[derive(Debug)]
pub(crate) struct Route {
    pub operation: Operation,
    pub method: Method,
    /// A `:name` segment is the field of that name.
    pub path: &'static str,
    pub spec: Spec,
    /// Reads the fields as the route's request, and makes the call that its type would make.
    pub rewrite: fn(Fields, &Scope) -> Result<Call>,
    pub request_schema: Derivation,
    pub reply_schema: Derivation,
}

impl Operation {
    pub(crate) fn route(self) -> &'static Route {
        &ROUTES[self as usize]
    }
}

/// Reads and checks a request. The fields of its scope may be among `fields`.
pub fn read<R: Request>(fields: Fields) -> Result<R> {
    let beside = if R::OPERATION.route().spec.observes { fields::SHARED_AND_OBSERVE } else { fields::SHARED };
    let request = R::parse(fields, beside)?;
    request.check().map(|()| request)
}

fn rewrite<R: Request>(fields: Fields, scope: &Scope) -> Result<Call> {
    read::<R>(fields).map(|request| Call::new(&request, scope))
}

#[cfg(test)]
mod tests {
    use schemars::SchemaGenerator;
    use serde_json::{Value, json};

    use super::*;

    fn complaint(route: &Route, name: &str, value: Value) -> String {
        let kind = (route.operation == Operation::Act).then(|| ("kind".to_owned(), json!("close")));
        let fields = kind.into_iter().chain([(name.to_owned(), value)]).collect();
        (route.rewrite)(fields, &Scope::default()).err().map(|failure| failure.to_string()).unwrap_or_default()
    }

    #[test]
    fn every_route_refuses_a_name_that_it_would_not_read() {
        // The import of cookies is refused whatever its fields.
        for route in ROUTES.iter().filter(|route| !route.path.contains("import") && route.path != "/system-profiles") {
            let complaint = complaint(route, "zzz", json!(1));
            assert!(complaint.starts_with("zzz is not a known argument"), "{}: {complaint}", route.path);
        }
    }

    #[test]
    fn every_route_takes_the_shared_fields_and_fillers() {
        let given = fields::SHARED.iter().map(|name| (*name, json!("1"))).chain([("zzz", json!(false))]);
        for (name, value) in given {
            for route in ROUTES {
                let complaint = complaint(route, name, value.clone());
                assert!(!complaint.contains("not a known"), "{}: {complaint}", route.path);
            }
        }
    }

    #[test]
    fn the_tables_name_only_fields_that_exist() {
        let routes = ROUTES.iter().map(|route| (route.path, &route.spec, route.request_schema));
        let kinds = crate::api::actions::KINDS.iter().map(|kind| (kind.name, &kind.spec, kind.schema));
        for (name, spec, schema) in routes.chain(kinds) {
            let schema = schema(&mut SchemaGenerator::default());
            for field in spec.logged.iter().chain(spec.selectors.iter().map(|(locator, _)| locator)) {
                assert!(schema.pointer(&format!("/properties/{field}")).is_some(), "{name} has no {field}");
            }
        }
    }
}
