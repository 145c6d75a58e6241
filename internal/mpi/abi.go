package mpi

import (
	"errors"
	"unsafe"

	"github.com/ebitengine/purego"
)

// constants are what differs between the binary interfaces of MPI: MPI_COMM_WORLD, MPI_BYTE, MPI_STATUS_IGNORE and MPI_THREAD_FUNNELED.
type constants struct{ world, byte, noStatus, funneled uintptr }

// constantsOf refuses a library whose interface it does not know, since a wrong handle is a crash.
func constantsOf(lookup func(string) (uintptr, error)) (constants, error) {
	if standardVersion(lookup) == 1 {
		return constants{world: 0x101, byte: 0x247, funneled: 1024}, nil
	}
	if world, err := lookup("ompi_mpi_comm_world"); err == nil {
		byteType, err := lookup("ompi_mpi_byte")
		return constants{world: world, byte: byteType, funneled: 1}, err
	}
	if _, err := lookup("MPIR_Dup_fn"); err == nil { // MPICH's name for MPI_DUP_FN, which its whole family exports
		return constants{world: 0x44000000, byte: 0x4c00010d, noStatus: 1, funneled: 1}, nil
	}
	return constants{}, errors.New("the MPI library has neither the interface of MPICH or Open MPI, nor version 1 of the standard ABI; name another in CLREPL_MPI")
}

// standardVersion is the major version of the standard ABI, or -1 for a library that has an interface of its own.
func standardVersion(lookup func(string) (uintptr, error)) int32 {
	major, minor := int32(-1), int32(-1)
	if getVersion, err := lookup("MPI_Abi_get_version"); err == nil {
		purego.SyscallN(getVersion, uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	}
	return major
}
