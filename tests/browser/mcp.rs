//! What `tabhand mcp` says to lines that no SDK would send. tests/interop has the SDKs.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::*;

fn responses(input: &str) -> Vec<Value> {
    let outcome = Home::new(json!({})).try_cli_with_input(&["mcp"], input.as_bytes());
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": "x", "method": method, "params": params }))
}

/// The text of one call of the tool, which is `Err` for a tool error.
pub fn call_tool(home: &Home, arguments: Value) -> Result<String, String> {
    let mut server = home.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let call = request("tools/call", json!({ "name": "browser", "arguments": arguments }));
    // Closing stdin would cancel the call.
    server.stdin.as_mut().unwrap().write_all(call.as_bytes()).unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    server.wait().unwrap();
    let result = serde_json::from_str::<Value>(&line).unwrap()["result"].take();
    let text = result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

#[test]
fn a_bad_line_gets_its_error_and_the_server_goes_on() {
    let huge = format!("{}\n", "x".repeat(5 << 20));
    let input = [
        "\u{feff}{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\",\"params\":{\"half\":\"\\ud83d\"}}\r\n\r\n",
        "{oops\n",
        "7\n",
        "[]\n",
        &huge,
        "{\"jsonrpc\":\"2.0\",\"id\":null,\"method\":\"ping\"}\n",
        "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":9}}\n",
        "{\"jsonrpc\":\"2.0\",\"id\":5,\"result\":{}}\n",
        &request("resources/list", json!({})),
        &request("tools/call", json!({ "name": "browser", "arguments": [] })),
        "[{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"},{\"jsonrpc\":\"2.0\",\"method\":\"x\"}]",
    ];
    let responses = responses(&input.concat());
    let codes: Vec<_> = responses.iter().filter_map(|response| response["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [-32700, -32600, -32600, -32600, -32600, -32601, -32602]);
    assert_eq!(responses[0], json!({ "jsonrpc": "2.0", "id": 1, "result": {} }));
    assert_eq!(responses[8..], [json!([{ "jsonrpc": "2.0", "id": 2, "result": {} }])]);
}

#[test]
fn versions_are_agreed_with_and_without_a_handshake() {
    let stateless = |version: &str| {
        let prefix = "io.modelcontextprotocol";
        json!({ "_meta": { format!("{prefix}/protocolVersion"): version, format!("{prefix}/clientCapabilities"): {} } })
    };
    let input = [
        request("initialize", json!({ "protocolVersion": "2024-11-05" })),
        request("initialize", json!({ "protocolVersion": "2099-01-01" })),
        request("server/discover", stateless("2026-07-28")),
        request("tools/list", stateless("2099-01-01")),
    ];
    let [old, unknown, discovered, refused] = &responses(&input.concat())[..] else { panic!("four responses") };
    assert_eq!(old["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(unknown["result"]["protocolVersion"], "2025-11-25");
    assert_eq!(discovered["result"]["resultType"], "complete");
    assert_eq!(refused["error"]["code"], -32022);
    assert_eq!(refused["error"]["data"]["supported"], discovered["result"]["supportedVersions"]);
}

#[test]
fn the_skills_examples_are_commands_that_exist() {
    let home = Home::new(json!({}));
    let skill = home.cli(&["skill"]);
    assert!(skill.starts_with("---\nname: tabhand\ndescription: "));
    for example in skill.lines().filter_map(|line| line.strip_prefix("tabhand ")) {
        let command = example.split(' ').next().unwrap();
        let help = home.cli(&[command, "--help"]) + &home.cli(&["--help"]);
        assert!(example.split(' ').filter(|word| word.starts_with("--")).all(|flag| help.contains(flag)), "{example}");
    }
}
