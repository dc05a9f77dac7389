package uptime

import (
	"strconv"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// elapsed is GetTickCount64, which includes sleep and hibernation.
func elapsed() time.Duration { return windows.DurationSinceBoot() }

// bootID reads the count of boots that Windows keeps. It is joined to the machine's
// id, since a folder that is moved to another computer may meet the same count there.
func bootID() (string, error) {
	boots, err := registry.OpenKey(registry.LOCAL_MACHINE,
		`SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters`, registry.QUERY_VALUE)
	if err != nil {
		return "", err
	}
	defer boots.Close()
	count, _, err := boots.GetIntegerValue("BootId")
	if err != nil {
		return "", err
	}
	ids, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Microsoft\Cryptography`, registry.QUERY_VALUE)
	if err != nil {
		return "", err
	}
	defer ids.Close()
	machine, _, err := ids.GetStringValue("MachineGuid")
	return machine + "/" + strconv.FormatUint(count, 10), err
}
