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
import type { Command } from '../session/service';
import { detachAll, holder, removeAllInline } from './holder';

type Sweep = (UserName: string, aws: Aws) => Promise<unknown>;

export const accessKeysOf = (UserName: string, aws: Aws): Promise<AccessKeyMetadata[]> =>
  aws.list(new ListAccessKeysCommand({ UserName }), 'AccessKeyMetadata');

/** Removes each item of a listing. An item has the members that name it in its removal. */
function eachOf<Output>(
  List: new (input: { UserName: string }) => Command<Output>,
  key: keyof Output,
  Remove: new (input: never) => Command<unknown>,
): Sweep {
  return async (UserName, aws) => {
    const items = (await aws.list(new List({ UserName }), key)) as object[];
    for (const item of items) await aws.find(new Remove({ ...item, UserName } as never));
  };
}

export const leaveGroups = eachOf(ListGroupsForUserCommand, 'Groups', RemoveUserFromGroupCommand);

/** What `force_destroy` takes away, the most common first. */
export const FORCED_SWEEPS: readonly Sweep[] = [
  (UserName, aws) => detachAll(holder('user', UserName, aws)),
  (UserName, aws) => removeAllInline(holder('user', UserName, aws)),
  eachOf(ListAccessKeysCommand, 'AccessKeyMetadata', DeleteAccessKeyCommand),
  (UserName, aws) => aws.find(new DeleteLoginProfileCommand({ UserName })),
  async (UserName, aws) => {
    const devices = await aws.list(new ListMFADevicesCommand({ UserName }), 'MFADevices');
    for (const { SerialNumber } of devices) {
      await aws.find(new DeactivateMFADeviceCommand({ UserName, SerialNumber }));
      if (SerialNumber?.includes(':mfa/')) await aws.find(new DeleteVirtualMFADeviceCommand({ SerialNumber }));
    }
  },
  eachOf(ListSSHPublicKeysCommand, 'SSHPublicKeys', DeleteSSHPublicKeyCommand),
  eachOf(ListSigningCertificatesCommand, 'Certificates', DeleteSigningCertificateCommand),
  eachOf(ListServiceSpecificCredentialsCommand, 'ServiceSpecificCredentials', DeleteServiceSpecificCredentialCommand),
];
