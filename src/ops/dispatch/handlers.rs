//! Joins each row of the table of routes to its handler.

use futures_util::future::BoxFuture;

use crate::api::fields::Fields;
use crate::api::routes::{self, with_routes};
use crate::api::{Failure, Operation, OperationClass, Result, Shortfall, Spec};
use crate::ops::{Context, Handler};

/// A request that has been read and checked, whatever its type.
pub struct Job {
    pub class: OperationClass,
    pub feed_detail: Option<String>,
    work: Work,
}

type Work = Box<dyn for<'a> FnOnce(&'a Context) -> BoxFuture<'a, Result<Answer>> + Send>;

/// A reply, not yet masked.
pub struct Answer {
    pub json: String,
    pub shortfall: Option<Shortfall>,
}

macro_rules! define_prepare {
    (ops { $($request:ident: $_method:ident $_path:literal => $_spec:expr,)+ } server $_others:tt) => {
        pub fn prepare(operation: Operation, fields: Fields) -> Result<Job> {
            match operation {
                $(Operation::$request => Job::of::<crate::api::$request>(fields),)+
                _ => Err(Failure::not_found(format!("only the server answers {}", operation.route().path))),
            }
        }
    };
}
with_routes!(define_prepare);

impl Job {
    fn of<R: Handler>(fields: Fields) -> Result<Self> {
        let request = routes::read::<R>(fields)?;
        let (class, feed_detail) = (request.class(), request.feed_detail());
        Ok(Self { class, feed_detail, work: Box::new(|cx| Box::pin(answer(request, cx))) })
    }

    /// An operation with no timeout of its own is cut off by the caller's, if there is one.
    pub async fn run(self, cx: &Context, spec: &Spec) -> Result<Answer> {
        let work = async {
            match (self.work)(cx).await {
                Err(failure) => Err(cx.with_successor(failure).await),
                answer => answer,
            }
        };
        match (spec.timeout, cx.scope.timeout_ms) {
            (None, Some(_)) => cx.deadline().run("the call to end", work).await,
            _ => work.await,
        }
    }
}

async fn answer<R: Handler>(request: R, cx: &Context) -> Result<Answer> {
    let reply = request.run(cx).await?;
    cx.record_unrepeatable(R::OPERATION);
    let shortfall = R::shortfall(&reply);
    let json = serde_json::to_string(&reply);
    Ok(Answer { json: json.map_err(Failure::while_trying("encode the reply"))?, shortfall })
}
