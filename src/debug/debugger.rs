//! A session for a caller that must not block. It starts a request, and then calls [`Debugger::advance`] until that answers.

use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use clscope::cl::{Code, Error, Result};
use clscope::launch::Outcome;

use crate::task::{Control, Flow, Halt};
use crate::{LogLine, MemoryContents, Options, Request, Session, Setup};

pub enum Answer {
    /// The session has opened or moved.
    Moved,
    Writers(MemoryContents),
    Finished(Box<Outcome>),
    /// The lines are given even if the launch has failed.
    Logged {
        lines: Vec<LogLine>,
        is_cut: bool,
        outcome: Result<Box<Outcome>>,
    },
}

/// It has the session meanwhile, and gives it back.
type Work = Pin<Box<dyn Future<Output = (Option<Box<Session>>, Flow<Answer>)>>>;

pub struct Debugger {
    control: Rc<Control>,
    session: Option<Box<Session>>,
    work: Option<Work>,
}

impl Debugger {
    /// Opening is the first request.
    pub fn open(setup: Setup, options: Options) -> Self {
        let control = Rc::<Control>::default();
        let opening = Session::open(setup, options, control.clone());
        let work =
            Box::pin(async { opening.await.map_or_else(|halt| (None, Err(halt)), |it| (Some(it), Ok(Answer::Moved))) });
        Self { control, session: None, work: Some(work) }
    }

    pub fn start(&mut self, request: Request) -> Result<()> {
        let mut session = self.session.take().ok_or_else(busy)?;
        self.control.is_interrupted.set(false);
        self.control.progress.set(0.0);
        self.work = Some(Box::pin(async {
            let answer = session.serve(request).await;
            (Some(session), answer)
        }));
        Ok(())
    }

    /// Works for a few milliseconds, and gives the answer if there is one by then.
    pub fn advance(&mut self) -> Result<Option<Answer>> {
        let work =
            self.work.as_mut().ok_or_else(|| Error::new(Code::INVALID_OPERATION, "the session has no request"))?;
        let Poll::Ready((session, answer)) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
            return Ok(None);
        };
        (self.session, self.work) = (session, None);
        answer.map(Some).map_err(|halt| match halt {
            Halt::Failed(error) => error,
            Halt::Interrupted => Error::new(Code::INVALID_OPERATION, "the session was paused before it had the answer"),
        })
    }

    /// Ends the request at its next rest. A move then stays where it has got to.
    pub fn interrupt(&self) {
        self.control.is_interrupted.set(true);
    }

    /// The share of the unobserved groups that the request has run, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.control.progress.get()
    }

    /// It fails while a request is under way.
    pub fn session(&mut self) -> Result<&mut Session> {
        self.session.as_deref_mut().ok_or_else(busy)
    }
}

fn busy() -> Error {
    Error::new(Code::INVALID_OPERATION, "the session is still moving: wait for that, or pause it")
}
