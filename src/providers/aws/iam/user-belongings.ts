// What stops a user from being deleted.
import {
  DeactivateMFADeviceCommand,
  DeleteAccessKeyCommand,
  DeleteLoginProfileCommand,
  DeleteSSHPublicKeyCommand,
  DeleteServiceSpecificCredentialCommand,
  DeleteSigningCertificateCommand,
  DeleteVirtualMFADeviceCommand,
  ListAccessKeysCommand,
  ListGroupsForUserCommand,
  ListMFADevicesCommand,
  ListSSHPublicKeysCommand,
  ListServiceSpecificCredentialsCommand,
  ListSigningCertificatesCommand,
  RemoveUserFromGroupCommand,
  type AccessKeyMetadata,
} from '@aws-sdk/client-iam';
import type { Aws } from '../context';
import { detachAll, holder, removeAllInline } from './holder';

type Sweep = (UserName: string, aws: Aws) => Promise<unknown>;

export const accessKeysOf = (UserName: string, aws: Aws): Promise<AccessKeyMetadata[]> =>
  aws.list(new ListAccessKeysCommand({ UserName }), 'AccessKeyMetadata');

export const leaveGroups: Sweep = async (UserName, aws) => {
  const groups = await aws.list(new ListGroupsForUserCommand({ UserName }), 'Groups');
  for (const { GroupName } of groups) await aws.find(new RemoveUserFromGroupCommand({ UserName, GroupName }));
};

/** What `force_destroy` takes away, the most common first. */
export const FORCED_SWEEPS: readonly Sweep[] = [
  (UserName, aws) => detachAll(holder('user', UserName, aws)),
  (UserName, aws) => removeAllInline(holder('user', UserName, aws)),
  async (UserName, aws) => {
    for (const { AccessKeyId } of await accessKeysOf(UserName, aws)) {
      await aws.find(new DeleteAccessKeyCommand({ UserName, AccessKeyId }));
    }
  },
  (UserName, aws) => aws.find(new DeleteLoginProfileCommand({ UserName })),
  async (UserName, aws) => {
    const devices = await aws.list(new ListMFADevicesCommand({ UserName }), 'MFADevices');
    for (const { SerialNumber } of devices) {
      await aws.find(new DeactivateMFADeviceCommand({ UserName, SerialNumber }));
      if (SerialNumber?.includes(':mfa/')) await aws.find(new DeleteVirtualMFADeviceCommand({ SerialNumber }));
    }
  },
  async (UserName, aws) => {
    const keys = await aws.list(new ListSSHPublicKeysCommand({ UserName }), 'SSHPublicKeys');
    for (const { SSHPublicKeyId } of keys) await aws.find(new DeleteSSHPublicKeyCommand({ UserName, SSHPublicKeyId }));
  },
  async (UserName, aws) => {
    const certificates = await aws.list(new ListSigningCertificatesCommand({ UserName }), 'Certificates');
    for (const { CertificateId } of certificates) {
      await aws.find(new DeleteSigningCertificateCommand({ UserName, CertificateId }));
    }
  },
  async (UserName, aws) => {
    const credentials = await aws.list(
      new ListServiceSpecificCredentialsCommand({ UserName }),
      'ServiceSpecificCredentials',
    );
    for (const { ServiceSpecificCredentialId } of credentials) {
      await aws.find(new DeleteServiceSpecificCredentialCommand({ UserName, ServiceSpecificCredentialId }));
    }
  },
];
