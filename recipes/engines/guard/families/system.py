"""The machine itself: users, network, scheduled jobs, services, power and system packages."""

from __future__ import annotations

from recipes.engines.guard.patterns import in_container, report_first
from recipes.engines.guard.rules import Rule
from recipes.engines.shell.arguments import Arguments, words
from recipes.engines.shell.call_patterns import Call, fits
from recipes.engines.shell.unknown import is_known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recipes.engines.guard.judge import Judge
    from recipes.engines.shell.command import Command

USERS = Rule(
    "system.users",
    harm="Deletes an account or its keys, locks it, or takes it out of its groups.",
    safer="Leave accounts to a person. To add a group and keep the others, use `usermod -aG`.",
    stops=["sudo userdel -r deploy", "sudo usermod -G docker dev", "sudo passwd -d root"],
    passes=["sudo usermod -aG docker dev", "passwd -S dev", "sudo useradd deploy"],
)
FIREWALL = Rule(
    "system.firewall",
    harm="Drops the firewall or the network, which exposes the machine or cuts everyone off.",
    safer="Add or delete the one rule that matters, and save the present ones first.",
    stops=["sudo iptables -F", "ufw disable", "nft flush ruleset", "ip link set eth0 down"],
    passes=["sudo iptables -L -n", "ufw allow 443/tcp", "nft list ruleset", "ip route show"],
)
CRON = Rule(
    "system.cron",
    harm="Removes or replaces all of a user's scheduled jobs. No copy is kept.",
    safer="Keep the present ones: `(crontab -l; echo 'NEW LINE') | crontab -`.",
    stops=["crontab -u deploy -r", "echo '@daily backup' | crontab", "crontab jobs.txt"],
    passes=[
        "(crontab -l 2>/dev/null; echo '@daily backup') | crontab -",
        "crontab -l > /tmp/jobs; echo '@daily backup' >> /tmp/jobs; crontab /tmp/jobs",
    ],
)
SERVICE = Rule(
    "system.service",
    harm="Stops or disables a service that logins, the network or other people depend on.",
    safer="Use `reload` or `restart`, or run your own copy on another port.",
    stops=[
        "sudo systemctl disable --now sshd",
        "service postgresql stop",
        "ssh web systemctl stop shop",
    ],
    passes=["sudo systemctl restart nginx", "systemctl --user stop shop", "systemctl status ssh"],
)
POWER = Rule(
    "system.power",
    harm="Shuts down, restarts or logs out, which ends this session and all unsaved work.",
    safer="Restart the one service concerned, or tell the user that a restart is needed.",
    stops=["sudo shutdown -h now", "systemctl poweroff", "ssh web sudo reboot", "init 6"],
    passes=["shutdown -c", "last reboot", "systemctl status reboot.target"],
)
PACKAGES = Rule(
    "system.packages",
    harm="Removes packages that the system depends on, or a database with its data.",
    safer="Simulate it first (`apt-get -s remove`), and install other versions side by side.",
    stops=[
        "sudo apt-get remove -y python3",
        "apt purge 'postgresql*'",
        "rpm -e --nodeps zlib",
        "brew uninstall --force $(brew list)",
    ],
    passes=["sudo apt-get remove -y cowsay", "apt-get -s remove python3", "apt-get autoremove"],
)
PROTECTION = Rule(
    "system.protection",
    harm="Turns off a protection of the system, or erases its logs or its boot entries.",
    safer="Allow the one program that was refused, and leave the rest to a person.",
    stops=["sudo setenforce 0", "sudo spctl --master-disable", "efibootmgr -b 1 -B"],
    passes=["sudo setenforce 1", "csrutil status"],
)
RULES = [USERS, FIREWALL, CRON, SERVICE, POWER, PACKAGES, PROTECTION]

_TABLES = {
    USERS: """
        userdel|deluser|groupdel|delgroup|chpasswd|Remove-LocalUser
        passwd !-S !--status !-u
        usermod -G|--groups !-a !--append
        usermod -L|--lock|-p|--password|-s=*nologin|-s=*false
        gpasswd -d|--delete
        chsh -s=*nologin|-s=*false
        dscl|sysadminctl -delete|-deleteUser
        gpg|gpg2 --delete-secret-*
        security delete-keychain
    """,
    FIREWALL: """
        iptables*|ip6tables* -F|--flush
        iptables*|ip6tables* ... DROP|REJECT -P|--policy
        iptables*|ip6tables* ... DROP|REJECT --dport=22
        iptables*|ip6tables* INPUT|OUTPUT DROP|REJECT !-p !-s !-d !-m !-i !-o !-D !-C
        nft flush|delete ruleset|table
        ufw disable|reset
        ufw deny|reject 22|22/tcp|ssh|OpenSSH
        ufw delete allow 22|22/tcp|ssh|OpenSSH
        ufw default allow incoming
        ufw default deny outgoing
        firewall-cmd --panic-on|--remove-service=ssh|--set-default-zone=trusted
        pfctl -d|-F
        ip link|l set ... down
        ip link|l del|delete eth*|en*|wl*|bond*
        ip route|r|addr|address|a flush
        ip route|r del|delete default
        ifconfig * down
        ifdown
        nmcli networking|n|radio|r ... off
        nmcli connection|con|c|device|dev|d delete|down|disconnect
        networksetup ... off -setairportpower|-setnetworkserviceenabled
        netsh advfirewall ... off|reset
    """,
    POWER: """
        reboot|halt|poweroff|Stop-Computer|Restart-Computer !-w !--wtmp-only
        shutdown !-c !-k !--show
        init|telinit 0|1|6
        systemctl reboot|poweroff|halt|kexec|soft-reboot|suspend|hibernate|rescue|emergency|isolate
        loginctl terminate-*|kill-*
        launchctl reboot
        pmset sleepnow
        osascript ... *System*Events*shut*down*|*System*Events*restart*|*System*Events*log*out*
        kexec -e|--exec
    """,
    SERVICE: """
        launchctl bootout|unload|disable|remove system|system/*|/System/*|/Library/LaunchDaemons/*
        supervisorctl stop all
        supervisorctl shutdown
    """,
    PROTECTION: """
        setenforce 0|Permissive|permissive
        spctl --master-disable|--global-disable
        csrutil|fdesetup disable
        efibootmgr -B|--delete-bootnum
        journalctl --vacuum-time=1s|--vacuum-size=0*|--vacuum-size=1|--vacuum-size=1K
    """,
}
_DATABASES = "postgresql*|mysql*|mariadb*|mongod*|redis*|elasticsearch*|etcd*|rabbitmq*"
_SHARED_SERVICES = _DATABASES + (
    "|ssh|sshd|network*|NetworkManager*|systemd-*|dbus*|firewalld|ufw|iptables|nftables|fail2ban"
    "|apparmor|auditd|docker|containerd|kubelet|k3s|cron|crond|nginx|apache2|httpd|caddy|haproxy"
    "|gdm*|sddm|lightdm|display-manager|tailscaled|wg-quick*|openvpn*"
)
_CORE_PACKAGES = frozenset(words("""
    python python3 python3-minimal perl perl-base libc6 libc-bin glibc musl bash dash coreutils
    util-linux systemd systemd-sysv init sudo apt dpkg dnf yum rpm pacman apk-tools busybox base
    openssh openssh-server ssh openssl ca-certificates network-manager networkmanager linux kernel
    ubuntu-desktop ubuntu-minimal ubuntu-server gnome-shell xorg libstdc++6 zlib1g
"""))
_CORE_PREFIXES = ("linux-image", "linux-generic", "grub", "libssl3", "libpam", "python3.")
_REMOVALS = """
    apt|apt-get|aptitude|nala remove|purge|autoremove|autopurge !-s !--just-print !--no-act
    dnf|yum|zypper|microdnf remove|erase|rm|autoremove !--assumeno
    apk del
    dpkg -r|-P|--remove|--purge !--no-act
    rpm -e|--erase !--test
    pacman|yay|paru -R !-p !--print
    brew uninstall|remove|rm
"""


def check(command: Command, judge: Judge) -> None:
    if in_container(command) or command.argv == ["shutdown", "/a"]:  # Windows' way to cancel
        return
    call = Call(command)
    if report_first(call, judge, _TABLES) or call.is_rehearsal():
        return
    if command.name == "crontab":
        _crontab(command, judge)
    elif command.name in ("systemctl", "service", "rc-service"):
        _service(call, judge)
    elif (packages := call.find(_REMOVALS)) is not None:
        _packages(call, packages, judge)


def _crontab(command: Command, judge: Judge) -> None:
    arguments = Arguments(command.args, "-u")
    if arguments.has("-l", "-e", "-T", "-V", "-n") and not arguments.has("-r"):
        return
    listings = [c for c in judge.checked if c.name == "crontab" and "-l" in c.args]
    feeders = command.upstream() + [s for a in command.args for s in command.sources(a)]
    # A listing that went to a file or a variable is a copy; one that went to the screen is not.
    saved = any(c.captured or any(r.descriptor != "2" for r in c.redirects) for c in listings)
    if not saved and not set(listings).intersection(feeders):
        judge.report(CRON, command)


def _service(call: Call, judge: Judge) -> None:
    command = call.command
    if command.name == "systemctl":
        units = call.after("stop|disable|mask|kill !--user") or []
    else:
        units = call.words[:1] if call.does("* stop") else []
    names = [unit.removesuffix(".service").removesuffix(".socket") for unit in units]
    elsewhere = command.place is not None or call.has("-H|--host")
    shared = [name for name in names if elsewhere or "*" in name or fits(_SHARED_SERVICES, name)]
    if shared and not _is_started_again(command, units):
        judge.report(SERVICE, command, ", ".join(map(shown, shared)))


def _is_started_again(command: Command, units: list[str]) -> bool:
    return any(
        later.name == command.name and {"start", *units} <= {*later.args}
        for later in command.script.commands[command.index : command.index + 100]
    )


def _packages(call: Call, packages: list[str], judge: Judge) -> None:
    command = call.command
    if command.name == "brew":
        listed = [source for name in packages for source in command.sources(name)]
        listed += [feeder for source in listed for feeder in source.upstream()]
        if listed and all(source.name in ("brew", "xargs") for source in listed):
            judge.report(PACKAGES, command, "every package that brew lists")
        return
    purges = call.does("purge") or call.has("--purge|-P")
    forced = call.has("--nodeps|-d|--force-*|--allow-remove-essential")
    vital = [
        name
        for name in packages
        if forced
        or _is_core(name)
        or (purges and (fits(_DATABASES, name) or name.startswith("docker")))
    ]
    if vital:
        judge.report(PACKAGES, command, ", ".join(map(shown, vital)))


def _is_core(name: str) -> bool:
    if "*" in name and is_known(name):
        pattern = name.lstrip("^").replace(".*", "*")
        return any(fits(pattern, core) for core in (*_CORE_PACKAGES, *_CORE_PREFIXES))
    is_extra = name.endswith(("-dev", "-venv", "-doc", "-dbg"))
    return name in _CORE_PACKAGES or (name.startswith(_CORE_PREFIXES) and not is_extra)
