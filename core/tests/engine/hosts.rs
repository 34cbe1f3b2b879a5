//! What hosts lean on so that they need decide nothing.

use kalends::engine::{Engine, Options, Outcome, Ticket};

use crate::support::{NOTHING, Rig, Store, at, event, json, millis};

#[test]
fn a_job_without_its_handler_waits_and_loses_nothing() {
    let mut rig = Rig::configured(
        Options::default().handlers(["other"]),
        json!({"schedule": "0 * * * *", "handler": "h"}),
    );
    rig.put(json!({"id": "other", "schedule": "2027-01-04T10:30Z"}), "09:00");
    assert_eq!(rig.drain("10:30"), ["other@10:30:00"]);
    rig.trigger("j", at("10:40")).unwrap();
    assert_eq!((rig.ids("11:00").len(), rig.next_wake()), (0, None));
    assert_eq!(rig.told(), ["unhandled 1", "ended 1"]);
    rig.add_handler("h");
    assert_eq!(rig.drain("11:30"), ["j@10:00:00", "j#1", "j@11:00:00"]);

    rig.remove_handler("h");
    assert_eq!(rig.ids("12:00"), NOTHING);
    rig.put(json!({"schedule": "0 * * * *", "handler": "other"}), "12:01");
    assert_eq!(rig.ids("12:01"), ["j@12:00:00"]);
}

#[test]
fn a_full_pool_still_times_out_and_replaces() {
    let mut rig = Rig(Engine::new(Options::default().handlers(["h"])));
    rig.put(json!({"id": "a", "handler": "h", "schedule": "0 * * * *", "timeout": "5m"}), "09:00");
    rig.put(json!({"id": "b", "handler": "h", "schedule": "0 * * * *", "overlap": "replace"}), "09:00");
    rig.put(json!({"id": "c", "handler": "h", "schedule": "0 * * * *"}), "09:00");
    rig.changes().unwrap();
    let runs = rig.tick(at("10:00"), Some(2)).unwrap();
    assert_eq!(rig.changes().unwrap().len(), 2, "a job that was not reached is not written");
    assert_eq!((rig.next_wake(), rig.next_deadline()), (Some(millis("10:00")), Some(millis("10:05"))));

    assert_eq!(rig.tick(at("11:00"), Some(0)).unwrap(), []);
    let aborts: Vec<_> = rig.aborts().into_iter().map(|abort| (abort.ticket, abort.reason)).collect();
    assert_eq!(
        aborts,
        [(runs[0].ticket.clone(), Outcome::Timeout), (runs[1].ticket.clone(), Outcome::Replaced)]
    );
    assert_eq!(rig.next_deadline(), None);
}

#[test]
fn a_released_run_comes_back_without_limit() {
    let mut rig = Rig::with(json!({"schedule": "0 10 * * *"}));
    for attempt in 1..10 {
        let run = rig.only("10:00");
        assert_eq!(run.ticket.attempt(), attempt);
        assert!(rig.release(&run.ticket, at("10:00")).unwrap());
    }
    assert_eq!(rig.told(), NOTHING);
}

#[test]
fn a_ticket_is_rebuilt_from_any_run_id() {
    let mut rig = Rig::with(json!({"id": "a@b#1", "after": "1h", "overlap": "allow"}));
    rig.trigger("a@b#1", at("09:00")).unwrap();
    let runs = rig.runs("09:00");
    assert_eq!(runs.len(), 2);
    for run in runs {
        assert_eq!(Ticket::new(&run.ticket.id(), 1).unwrap(), run.ticket);
    }
    assert!(Ticket::new("a@b", 1).is_err());
}

#[test]
fn workers_share_a_store_by_loading_what_is_due() {
    let mut rig =
        Rig::with(json!({"schedule": "0 10 * * *", "handler": "h", "on": {"one": {"with": {"type": "t"}}}}));
    rig.put(json!({"id": "later", "schedule": "0 11 * * *"}), "09:00");
    let mut store = Store::default();
    store.commit(rig.changes().unwrap());
    rig.unload(None);
    assert_eq!((rig.next_wake(), rig.changes().unwrap()), (None, vec![]));

    rig.load(store.records().into_iter().filter(|record| record.wake <= Some(millis("10:00")))).unwrap();
    let run = rig.only("10:00");
    rig.emit(event("1", "t"), at("10:00")).unwrap();
    let routing = rig.routing("j").unwrap();
    assert_eq!(
        (routing.handler.as_deref(), routing.running, routing.types),
        (Some("h"), true, Some(vec!["t".into()]))
    );
    assert_eq!(rig.routing("later"), None);
    store.commit(rig.changes().unwrap());

    let mut other = Rig(store.open(Options::default()));
    other.recover(at("10:05"), Some(&["j".into(), "j".into(), "gone".into()])).unwrap();
    assert_eq!(other.only("10:05").ticket.attempt(), 2);
    rig.load(other.changes().unwrap()).unwrap();
    assert!(!rig.succeed(&run, "10:06"), "the first worker's attempt is stale");
    assert_eq!(rig.get("j").unwrap().waiting, 1);
}
