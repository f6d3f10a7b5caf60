package ec2

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
)

type describeImagesInput struct {
	listInput
	Owners       []string `wire:"Owner"`
	ExecutableBy []string
}

var imageAliases = map[string]string{
	"state": "image-state", "owner-alias": "image-owner-alias", "owner-id": "image-owner-id",
	"block-device-mapping.volume-size": "block-device-mapping.ebs.volume-size",
	"block-device-mapping.volume-type": "block-device-mapping.ebs.volume-type",
}

func (c call) describeImages(in *describeImagesInput) (any, error) {
	l := tableListing("ImagesSet", imageKind, &c.images, (*image).xml)
	l.limits.notWith, l.aliases, l.from = "imageIdsSet", imageAliases, chain(publicImages().from, c.images.from)
	l.get = func(id string) *image {
		if i := c.getImage(id); i != nil || c.Deleted(id) {
			return i
		}
		return c.standInImage(id)
	}
	l.selected = func(i *image) bool {
		owns := func(owner string) bool {
			return owner == i.owner || owner == "self" && !i.public() || owner == "amazon" && i.public()
		}
		return (len(in.Owners) == 0 || slices.ContainsFunc(in.Owners, owns)) &&
			(len(in.ExecutableBy) == 0 || i.public() && slices.Contains(in.ExecutableBy, "all"))
	}
	asked := in.listInput
	asked.ImageID = api.Without(in.ImageID, func(id string) bool {
		deleted, ok := c.deletions.entries[id]
		return ok && c.asOf().Sub(deleted) < deregisteredEmptyFor
	})
	if len(in.ImageID) > 0 {
		l.from = sourceOf[image](nil)
	}
	return l.describe(c, &asked)
}

type (
	imageXML struct {
		imageTraits
		ImageID, Name, Description, ImageLocation, CreationDate string
		ImageOwnerID, ImageOwnerAlias, PublicSsmParameterName   string
		ImageState, ImageType, Architecture, Hypervisor         string
		Platform, PlatformDetails, UsageOperation               string
		RootDeviceType, RootDeviceName                          string
		IsPublic                                                bool
		BlockDeviceMapping                                      []imageDeviceXML
		TagSet                                                  api.Tags
	}
	imageDeviceXML struct {
		DeviceName string
		Ebs        ebsXML
	}
	ebsXML struct {
		SnapshotID, VolumeType string
		VolumeSize             int
		DeleteOnTermination    *bool
		Encrypted              bool
	}
)

func (e ebsXML) device(name string) BlockDevice {
	return BlockDevice{name, e.VolumeSize, e.VolumeType, e.DeleteOnTermination, e.Encrypted}
}

func (i *image) xml() imageXML {
	created := cmp.Or(i.created, i.published, publicReleases[0]).UTC().Format("2006-01-02T15:04:05.000Z") // clients want 3 decimals
	snapshot, deleted := cmp.Or(i.snapshot, "snap-"+strings.TrimPrefix(i.id, imageKind.prefix)), !i.root.survives()
	root := ebsXML{snapshot, i.root.typ(), i.root.size(), &deleted, i.root.Encrypted}
	return imageXML{
		ImageID: i.id, Name: i.name, Description: i.description, CreationDate: created,
		ImageLocation: cmp.Or(i.alias, i.owner) + "/" + i.name,
		ImageOwnerID:  i.owner, ImageOwnerAlias: i.alias, PublicSsmParameterName: i.parameter, IsPublic: i.public(),
		ImageState: "available", ImageType: "machine", Architecture: i.architecture,
		imageTraits: i.imageTraits, Hypervisor: "xen", PlatformDetails: "Linux/UNIX", UsageOperation: "RunInstances",
		RootDeviceType: "ebs", RootDeviceName: i.root.Name, BlockDeviceMapping: []imageDeviceXML{{i.root.Name, root}},
		TagSet: i.tags,
	}
}
