#!/usr/bin/env bash
# Runs the cluster tests against a real one-node Slurm on 127.0.0.1, which it starts and stops.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/lib.sh

apt_install slurmctld slurmd slurm-client munge
cargo test "${checked[@]}" --test suite --no-run

state=$(mktemp -d)
chmod 755 "$state"
export SLURM_CONF=$state/slurm.conf

stop() {
  local status=$? daemon pid
  [ "$status" -eq 0 ] || as_root tail -n 20 "$state"/*.log || true
  for daemon in slurmd slurmctld munged; do
    pid=$(as_root cat "$state/$daemon.pid" 2>/dev/null) || continue
    as_root kill "$pid" || continue
    for _ in $(seq 50); do
      as_root test -e "$state/$daemon.pid" || break
      sleep 0.1
    done
  done
  # A job that is cancelled just as it starts can outlive Slurm, and one test's job runs for hours.
  pkill -f "^$(realpath "${CARGO_TARGET_DIR:-target}")/debug/study run .*--gather" || true
  as_root rm -rf "$state"
}
trap stop EXIT

# Two ports that nothing listens on, apart from those of a Slurm that the machine may already run.
read -r control_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(s.getsockname()[1] for s in sockets))')

host=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=stiction
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$control_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
CredType=cred/munge
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$state/control
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
CONF

as_root mungekey --create --keyfile "$state/munge.key"
as_root munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munge.seed"
as_root slurmctld -f "$SLURM_CONF"
as_root slurmd -f "$SLURM_CONF" -N "$host"

idle() { [ "$(sinfo --noheader --partition main --format %T 2>/dev/null)" = idle ]; }
for _ in $(seq 60); do
  idle && break
  sleep 0.5
done
idle

STICTION_TEST_SLURM=1 cargo test "${checked[@]}" --test suite slurm:: -- --nocapture
