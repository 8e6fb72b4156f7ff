//! `mcp`: the agent's tools, for a model in another program, over standard input and output.

use std::path::PathBuf;

use barwright_workbench::{Guest, Profile, Session};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::ask::ScopeArgs;

#[derive(clap::Args)]
#[command(
    after_help = "Example, in an MCP client's configuration:\n  \"command\": \"barwright\", \"args\": [\"mcp\", \"/music/demo.barwright\"]"
)]
pub struct Args {
    song: PathBuf,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Offer the shorter prompt and tools that suit a small local model
    #[arg(long)]
    small: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let session = Session::open(&args.song)?;
    let scope = args.scope.resolve(&session.song().score)?;
    let server = Server(Guest::new(session, scope, if args.small { Profile::Small } else { Profile::Full }));
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let running = server.serve(rmcp::transport::stdio()).await;
        running.map_err(|why| anyhow::anyhow!("{why}; this command is for an MCP client to run"))?.waiting().await?;
        Ok(())
    })
}

struct Server(Guest);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("barwright", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.0.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.tools().into_iter();
        let tools = tools.map(|spec| {
            Tool::new(spec.name, spec.description, spec.parameters.as_object().cloned().unwrap_or_default())
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    /// Blocks the runtime, so that calls are made in the order that they came.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.0.call(&request.name, &request.arguments.unwrap_or_default().into()) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(why) => CallToolResult::error(vec![ContentBlock::text(why)]),
        };
        Ok(result.into())
    }
}
