package ec2

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// A volume has no record of its own until it is tagged or deleted: it is a disk of an instance, and its position, from
// which its id is made, is the instance's number followed by diskBits bits for the disk.
const diskBits = 16

// maxLeftBehind bounds the forgotten instances whose surviving volumes are kept. Past it, the oldest volumes go.
const maxLeftBehind = 100_000

// BlockDevice is an EBS volume that each launch creates.
type BlockDevice struct {
	Name                string
	SizeGiB             int
	Type                string
	DeleteOnTermination *bool // nil means true (DEL-15)
	Encrypted           bool
}

func (d BlockDevice) survives() bool { return d.DeleteOnTermination != nil && !*d.DeleteOnTermination }
func (d BlockDevice) size() int      { return cmp.Or(d.SizeGiB, 8) }
func (d BlockDevice) typ() string    { return cmp.Or(d.Type, "gp2") }

// isRoot goes by the usual names, since the image, which knows its root device, may be one that is accepted as given.
func (d BlockDevice) isRoot() bool { return d.Name == "/dev/xvda" || d.Name == "/dev/sda1" }

// disks are the root volume and the template's other devices.
func (t *Template) disks() []BlockDevice {
	root := slices.IndexFunc(t.Devices, BlockDevice.isRoot)
	if root < 0 {
		return append([]BlockDevice{t.root()}, t.Devices...)
	}
	return slices.Replace(slices.Clone(t.Devices), root, root+1, t.root())
}

// root is the image's root volume, with what the template says of it.
func (t *Template) root() BlockDevice {
	root := BlockDevice{Encrypted: t.RootEncrypted}
	if i := slices.IndexFunc(t.Devices, BlockDevice.isRoot); i >= 0 {
		root = t.Devices[i]
	}
	of := t.imageRoot
	return BlockDevice{
		cmp.Or(root.Name, of.Name, "/dev/xvda"), cmp.Or(root.SizeGiB, of.SizeGiB), cmp.Or(root.Type, of.Type),
		cmp.Or(root.DeleteOnTermination, of.DeleteOnTermination), root.Encrypted || of.Encrypted,
	}
}

type volumeEdit struct {
	tags    api.Tags
	deleted bool
}

// volume is a disk of an instance at the time of a read.
type volume struct {
	resource
	BlockDevice
	owner    *instance
	disk     int
	attached bool
}

func (v *volume) edit(e volumeEdit) { api.Put(&v.owner.volumes, v.disk, e) }

// volumesIn returns the volumes that an instance in that state has, or has left behind.
func (s *Service) volumesIn(in *instance, state State) (volumes []volume) {
	attached := state != Terminated && s.instances.at(in.seq) != nil
	for i, device := range in.template.disks() {
		edit, edited := in.volumes[i]
		if !edited {
			edit.tags = in.template.volumeTags
		}
		if position := in.seq<<diskBits | uint64(i); (attached || device.survives()) && !edit.deleted {
			r := resource{s.ids.format(volumeKind.prefix, position), position, in.created, edit.tags}
			volumes = append(volumes, volume{r, device, in, i, attached})
		}
	}
	return volumes
}

func (c call) volumesOf(owners source[instance]) source[volume] {
	return func(start uint64) iter.Seq2[uint64, *volume] {
		return func(yield func(uint64, *volume) bool) {
			for _, in := range owners(start >> diskBits) {
				for _, v := range c.volumesIn(in, c.stateOf(in)) {
					if v.seq >= start && !yield(v.seq, &v) {
						return
					}
				}
			}
		}
	}
}

func (c call) getVolume(id string) *volume {
	if in := c.diskOwners.at(c.ids.parse(volumeKind.prefix, id) >> diskBits); in != nil {
		if v, found := api.Find(c.volumesIn(in, c.stateOf(in)), func(v volume) bool { return v.id == id }); found {
			return &v
		}
	}
	return nil
}

func (c call) volume(id string) (*volume, error) {
	return findOne(c, volumeKind, "VolumeId", id, c.getVolume)
}

// releaseDisks lets go of a forgotten instance, unless it has left a volume behind.
func (s *Service) releaseDisks(in *instance) {
	if !in.template.imageRoot.survives() && !slices.ContainsFunc(in.template.Devices, BlockDevice.survives) ||
		len(s.volumesIn(in, Terminated)) == 0 {
		s.diskOwners.remove(in.seq)
		return
	}
	if s.diskOwners.len()-s.instances.len() <= maxLeftBehind {
		return
	}
	// A tenth go at once, which pays for the scan.
	var oldest []uint64
	for seq := range s.diskOwners.from(0) {
		if s.instances.at(seq) == nil && len(oldest) < maxLeftBehind/10 {
			oldest = append(oldest, seq)
		}
	}
	for _, seq := range oldest {
		s.diskOwners.remove(seq)
	}
}

// Volume is a copy of what EC2 knows of an EBS volume.
type Volume struct {
	ID                  string
	InstanceID          string // "" once detached
	DeleteOnTermination bool
}

// Volumes returns every volume, in order of creation.
func (s *Service) Volumes(now time.Time) []Volume {
	s.forget(now)
	var all []Volume
	for _, in := range s.diskOwners.from(0) {
		for _, v := range s.volumesIn(in, in.timeline.at(now)) {
			if all = append(all, Volume{ID: v.id, DeleteOnTermination: !v.survives()}); v.attached {
				all[len(all)-1].InstanceID = in.id
			}
		}
	}
	return all
}

func (c call) deleteVolume(v *volume, _ *api.None) (change, error) {
	return acknowledged(func() {
		v.edit(volumeEdit{deleted: true})
		if c.instances.at(v.owner.seq) == nil {
			c.releaseDisks(v.owner)
		}
	}), texts.EC2VolumeInUse.If(v.attached, v.id, v.owner.id)
}

func (c call) describeVolumes(in *listInput) (any, error) {
	return listing[volume, volumeXML]{
		set: "VolumeSet", kind: volumeKind, limits: pageLimits{max: 500, clamp: true, notWith: "volumeSet"},
		get: c.getVolume, from: c.volumesOf(c.candidates(&c.diskOwners, in.Filters)), show: (*volume).xml, tags: tagsOf[volume],
	}.describe(c, in)
}

type volumeXML struct {
	VolumeID, VolumeType, Status         string
	AvailabilityZone, AvailabilityZoneID string
	Size                                 int
	Encrypted                            bool
	CreateTime                           time.Time
	AttachmentSet                        []attachmentXML
	TagSet                               api.Tags
}

type attachmentXML struct {
	VolumeID, InstanceID, Device, Status string
	AttachTime                           time.Time
	DeleteOnTermination                  bool
}

type mappingXML struct {
	DeviceName string
	Ebs        attachmentXML // without the instance and the device
}

func (v volume) mapping() mappingXML {
	a := attachmentXML{VolumeID: v.id, Status: "attached", AttachTime: v.created, DeleteOnTermination: !v.survives()}
	return mappingXML{v.Name, a}
}

func (v *volume) xml() volumeXML {
	z := v.owner.subnet.zone
	x := volumeXML{
		VolumeID: v.id, VolumeType: v.typ(), Status: "available", AvailabilityZone: z.Name, AvailabilityZoneID: z.ID,
		Size: v.size(), Encrypted: v.Encrypted, CreateTime: v.created,
		AttachmentSet: []attachmentXML{}, TagSet: v.tags,
	}
	if v.attached {
		a := v.mapping().Ebs
		a.InstanceID, a.Device = v.owner.id, v.Name
		x.Status, x.AttachmentSet = "in-use", []attachmentXML{a}
	}
	return x
}
